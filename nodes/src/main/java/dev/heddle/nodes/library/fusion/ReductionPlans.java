package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import org.jspecify.annotations.Nullable;

/**
 * Reduces expressions to numbers, and remembers the latest that took a launch. One that comes a
 * second time gets a plan, which may have to compile a kernel for its last, small pass.
 */
final class ReductionPlans {
  private static final int CAPACITY = 8;

  private final @Nullable ReductionPlan[] plans = new ReductionPlan[CAPACITY];
  private int next;

  long reduce(Fusion fusion, Reduction reduction, DeferredArray source) {
    boolean canPlan = !reduction.givesPosition() && fusion.kernels().canPlan();
    for (int i = 0; canPlan && i < CAPACITY; i++) {
      ReductionPlan plan = plans[i];
      if (plan == null || !plan.admits(reduction, source)) {
        continue;
      }
      if (plan.hasLaunches()) {
        if (plan.run()) {
          return plan.result();
        }
        plans[i] = null;
      } else {
        plan.forgetOperands();
        if (!plan.isRecorded()) {
          // This source may repeat an array where the first had two, and then has fewer operands.
          ReductionPlan exact = new ReductionPlan(reduction, source);
          plans[i] = exact;
          return exact.record(fusion, source);
        }
      }
      canPlan = false;
    }
    NdArray result = NdArray.unfilled(Fusion.resultType(reduction, source), 1);
    CompiledReduction once = new CompiledReduction(fusion, true, null);
    once.reduce(result, reduction, source, 0, source.rank());
    if (canPlan && once.hasLaunched()) {
      remember(new ReductionPlan(reduction, source), reduction, source);
    }
    return result.load(0);
  }

  /** Unless it is on Java's or a device's memory, which no plan admits. */
  private void remember(ReductionPlan plan, Reduction reduction, DeferredArray source) {
    if (plan.admits(reduction, source)) {
      plan.forgetOperands();
      plans[next] = plan;
      next = (next + 1) % CAPACITY;
    }
  }
}
