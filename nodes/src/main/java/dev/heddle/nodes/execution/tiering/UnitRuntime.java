package dev.heddle.nodes.execution.tiering;

import dev.heddle.language.backend.UnitBackend;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.nodes.runtime.References;
import dev.heddle.nodes.specialization.ValueCodec;
import java.nio.LongBuffer;
import java.util.function.LongSupplier;

/**
 * A coroutine with its handles. A context has one for each unit that is running, since a callback
 * or another thread may enter one.
 */
record UnitRuntime(
    UnitBackend.Coroutine coroutine, LongBuffer words, HandleTable handles, ValueCodec codec) {
  /**
   * {@code number} keeps the serial numbers of its closures apart from those of the context's other
   * runtimes.
   */
  static UnitRuntime open(
      UnitBackend backend,
      int number,
      References references,
      LongSupplier serials,
      long memoryLimit) {
    UnitBackend.Coroutine coroutine = backend.newCoroutine();
    HandleTable handles = new HandleTable(coroutine, references, serials, memoryLimit);
    LongBuffer words = coroutine.words();
    words.put(RuntimeWords.SERIAL, (long) number << 54);
    return new UnitRuntime(coroutine, words, handles, new ValueCodec(words, handles));
  }
}
