package dev.heddle.backend.cpu;

import dev.heddle.backend.cache.CodeCache;
import dev.heddle.backend.emit.Code;
import dev.heddle.backend.emit.Status;
import dev.heddle.backend.llvm.Compilation;
import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.LoadedCode;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import java.util.BitSet;

/**
 * A kernel's machine code, with what a launch must know of it.
 *
 * @param isBounded whether a work-item is sure to be short, and no debugger can stop it
 */
record NativeKernel(
    Kernel kernel,
    int width,
    boolean exclusive,
    long scratchBytes,
    int statusWords,
    int counters,
    boolean prints,
    boolean isBounded,
    BitSet changed,
    LoadedCode code) {
  static NativeKernel compile(Kernel kernel, boolean exclusive, CodeCache cache) {
    Machine machine = Machine.host();
    String plain = Code.symbol(kernel.name());
    Entry entry = Entry.of(kernel, machine, exclusive, plain);
    boolean optimized = !kernel.debugging().showsLocals();
    String key = new Job(entry.module(), machine, optimized).key();
    String symbol = plain + "_" + key.substring(0, 32);
    Job job = new Job(entry.module().replaceFirst("@" + plain, "@" + symbol), machine, optimized);
    BitSet changed = new BitSet();
    kernel.changed().stream()
        .filter(buffer -> buffer.space() == Buffer.Space.ARGUMENT)
        .forEach(buffer -> changed.set(buffer.id()));
    return new NativeKernel(
        kernel,
        entry.width(),
        exclusive,
        entry.scratchBytes(),
        Status.words(kernel),
        kernel.counters(),
        Statement.all(kernel.body()).stream().anyMatch(Statement.Print.class::isInstance),
        optimized
            && kernel.group().isEmpty()
            && Statement.all(kernel.body()).stream().noneMatch(Statement.Loop.class::isInstance),
        changed,
        new LoadedCode(symbol, () -> cache.get(key, () -> job.run(Compilation::object))));
  }

  /** Runs the units from {@code begin} up to {@code end}; see {@link Entry}. */
  void run(long arguments, long status, long scratch, long begin, long end) {
    code.call(arguments, status, scratch, begin, end);
  }

  /** How many units a range has. */
  long units(long[] extents) {
    long units = 1;
    for (int d = 0; d < extents.length; d++) {
      int size =
          !kernel.group().isEmpty() ? kernel.group().get(d) : d == extents.length - 1 ? width : 1;
      units *= Math.ceilDiv(extents[d], size);
    }
    return units;
  }
}
