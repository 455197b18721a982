package dev.heddle.backend.cpu;

import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.pass.Pipeline;
import dev.heddle.language.pass.PlacePolls;
import java.util.Arrays;

/**
 * A kernel's LLVM module for the CPU. Its first function runs a run of units, given a worker's
 * {@link ArgumentBlock}, the launch's {@link Status}, and the worker's scratch memory, which starts
 * with the coverage counters and is zeroed if there are any, or for a debugger. A unit is a gang,
 * which is one vector of work-items along the last index, in one row or a block of them; or a whole
 * group, if the kernel has groups.
 */
record CpuModule(
    String module, CpuSchedule schedule, int[] unit, long unitSteps, long scratchBytes) {
  static final String PARAMETERS =
      "(ptr noalias readonly %arguments, ptr noalias %status, ptr noalias align 64 %scratch, i64 %begin, i64 %end)";

  /** Takes a kernel that has been through {@link Pipeline#cpuVariant}. */
  static CpuModule of(Kernel kernel, Machine machine, CpuVariant variant, String symbol) {
    CpuSchedule schedule = CpuSchedule.choose(kernel, variant, machine);
    if (kernel.hasCollectives(ExecutionScope.SUBGROUP)
        && !VectorSubgroups.fit(kernel, schedule.width())) {
      return of(Pipeline.SPLIT_SUBGROUPS.run(kernel), machine, variant, symbol);
    }
    return kernel.debugging().showsLocals()
        ? DebugEntry.of(kernel, schedule, machine, symbol)
        : new CpuEntry(kernel, schedule, machine, symbol).entry();
  }

  static CpuModule of(String module, Kernel kernel, CpuSchedule schedule, long scratchBytes) {
    int width = schedule.width();
    int rows = schedule.rows();
    int last = kernel.rank() - 1;
    int[] unit = new int[kernel.rank()];
    Arrays.setAll(
        unit,
        d ->
            !kernel.group().isEmpty()
                ? kernel.group().get(d)
                : d == last ? width : d == last - 1 ? rows : 1);
    return new CpuModule(
        module,
        schedule,
        unit,
        PlacePolls.steps(kernel.body()) * rows * Math.ceilDiv(kernel.groupItems(), width),
        scratchBytes);
  }
}
