package dev.heddle.backend.cpu;

import dev.heddle.backend.emit.Lanes;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.pass.Pipeline;

/**
 * A kernel's LLVM module for the CPU. Its first function runs a run of units, given a worker's
 * {@link ArgumentBlock}, the launch's {@link Status}, and the worker's zeroed scratch memory, which
 * starts with the coverage counters. A unit is a gang, which is one vector of work-items along the
 * last index; or a whole group, if the kernel has groups.
 */
record Entry(String module, int width, long scratchBytes) {
  static final String PARAMETERS =
      "(ptr noalias readonly %arguments, ptr noalias %status, ptr noalias align 64 %scratch, i64 %begin, i64 %end)";

  static Entry of(Kernel source, Machine machine, boolean exclusive, String symbol) {
    Kernel kernel = Pipeline.withoutCollectives(source);
    if (kernel.debugging().showsLocals()) {
      return DebugEntry.of(kernel, machine, exclusive, symbol);
    }
    int width = VectorWidth.choose(kernel, machine);
    Kernel polling = Pipeline.withPolls(kernel, new Lanes(kernel, width == 1)::isUniform);
    return new CpuEntry(polling, width, exclusive, symbol).entry();
  }
}
