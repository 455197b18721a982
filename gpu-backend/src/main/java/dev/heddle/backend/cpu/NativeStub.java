package dev.heddle.backend.cpu;

import dev.heddle.backend.cache.CodeCache;
import dev.heddle.backend.llvm.Compilation;
import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.LoadedCode;
import dev.heddle.backend.llvm.Machine;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A small native function of the runtime. It is compiled when first needed, and never unloaded. */
final class NativeStub {
  private final String symbol;
  private final Function<String, Job> definition;
  private volatile @Nullable MemorySegment function;

  /** {@code definition} gives the function's module, for its symbol. */
  NativeStub(String symbol, Function<String, Job> definition) {
    this.symbol = symbol;
    this.definition = definition;
  }

  /** For LLVM IR that is not worth optimizing. */
  static NativeStub plain(String symbol, UnaryOperator<String> text) {
    return new NativeStub(symbol, name -> new Job(text.apply(name), Machine.host(), false));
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
    Job job = definition.apply(symbol);
    return new LoadedCode(symbol, () -> cache.get(job.key(), () -> job.run(Compilation::loadable)))
        .pin()
        .function();
  }
}
