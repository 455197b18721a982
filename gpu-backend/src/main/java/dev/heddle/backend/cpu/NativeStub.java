package dev.heddle.backend.cpu;

import dev.heddle.backend.cache.CodeCache;
import dev.heddle.backend.llvm.Compilation;
import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.LoadedCode;
import dev.heddle.backend.llvm.Machine;
import java.lang.foreign.MemorySegment;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A small native function of the runtime. It is compiled when first needed, and never unloaded. */
final class NativeStub {
  private final String symbol;
  private final UnaryOperator<String> definition;
  private volatile @Nullable MemorySegment function;

  /** {@code definition} gives the function's LLVM IR, for its symbol. */
  NativeStub(String symbol, UnaryOperator<String> definition) {
    this.symbol = symbol;
    this.definition = definition;
  }

  MemorySegment function(CodeCache cache) {
    MemorySegment known = function;
    if (known == null) {
      known = Job.withLlvm(() -> load(cache));
      function = known;
    }
    return known;
  }

  private MemorySegment load(CodeCache cache) {
    Job job = new Job(definition.apply(symbol), Machine.host(), false);
    return new LoadedCode(symbol, () -> cache.get(job.key(), () -> job.run(Compilation::loadable)))
        .pin()
        .function();
  }
}
