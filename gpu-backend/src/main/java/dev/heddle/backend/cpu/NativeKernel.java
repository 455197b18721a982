package dev.heddle.backend.cpu;

import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.StatusWords;
import dev.heddle.backend.llvm.Compilation;
import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.LoadedCode;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.backend.Warning;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.PlacePolls;

/**
 * A kernel's machine code, with what a launch must know of it.
 *
 * @param runsStraightThrough whether a work-item meets no barrier, and no debugger can stop it
 * @param unit the work-items that a unit takes in each dimension
 * @param unitSteps how many statements a unit runs at most, if that is below {@link
 *     PlacePolls#LONG}
 * @param changed for each array, whether the kernel stores to it
 * @param accumulated the arrays that it accumulates in
 */
record NativeKernel(
    Kernel kernel,
    ArgumentBlock block,
    int[] unit,
    long unitSteps,
    boolean exclusive,
    long scratchBytes,
    int statusWords,
    int counters,
    boolean prints,
    boolean needsZeroedScratch,
    boolean runsStraightThrough,
    boolean[] changed,
    int[] accumulated,
    LoadedCode code) {
  static NativeKernel compile(Kernel kernel, CpuVariant variant, CpuResources resources) {
    Machine machine = Machine.host();
    String plain = LlvmBuilder.symbol(kernel.name());
    CpuModule entry = CpuModule.of(kernel, machine, variant, plain);
    boolean optimized = !kernel.debugging().showsLocals();
    Job named = Job.forHost(entry.module(), machine, optimized);
    if (optimized && !named.optimized()) {
      resources.warnings().accept(tooLarge(kernel));
    }
    String key = named.key();
    String symbol = plain + "_" + key.substring(0, 32);
    Job job = named.renamed(plain, symbol);
    LoadedCode code =
        new LoadedCode(
            symbol,
            resources.perfFiles(),
            () -> resources.cache().get(key, () -> job.run(Compilation::loadable)));
    if (code.largeFrame() > WorkerPool.LARGEST_FRAME) {
      throw HeddleError.rule(
          "the kernel `%s` is too large: it needs %d bytes of stack, and the limit is %d"
              .formatted(kernel.name(), code.largeFrame(), WorkerPool.LARGEST_FRAME));
    }
    boolean[] changed = new boolean[kernel.arrays().size()];
    kernel.changed().stream()
        .filter(buffer -> buffer.space() == Buffer.Space.ARGUMENT)
        .forEach(buffer -> changed[buffer.id()] = true);
    return new NativeKernel(
        kernel,
        new ArgumentBlock(kernel),
        entry.unit(),
        optimized ? entry.unitSteps() : PlacePolls.LONG,
        variant.exclusive(),
        entry.scratchBytes(),
        StatusWords.words(kernel),
        kernel.counters(),
        Statement.all(kernel.body()).stream().anyMatch(Statement.Print.class::isInstance),
        kernel.counters() > 0 || !optimized,
        optimized && kernel.group().isEmpty(),
        changed,
        Accumulators.idsIn(kernel),
        code);
  }

  private static Warning tooLarge(Kernel kernel) {
    return new Warning(
        kernel.definition(),
        "the kernel `"
            + kernel.name()
            + "` has too many loops and branches to optimize, so it will run several times slower",
        "split it, or use a loop where its code repeats");
  }

  /** How many units a range has. */
  long units(long[] extents) {
    long units = 1;
    for (int d = 0; d < extents.length; d++) {
      units *= (extents[d] - 1) / unit[d] + 1;
    }
    return units;
  }

  int unitItems() {
    int items = 1;
    for (int size : unit) {
      items *= size;
    }
    return items;
  }
}
