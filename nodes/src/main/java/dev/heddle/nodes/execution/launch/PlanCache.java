package dev.heddle.nodes.execution.launch;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.runtime.LaunchSite;
import dev.heddle.nodes.tree.call.BodyNode;
import dev.heddle.nodes.tree.call.ParameterNode;
import dev.heddle.nodes.value.CallSite;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.LaunchRange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The plans of one call site, as an inline cache. */
final class PlanCache implements LaunchSite {
  /** As for the levels of a small multigrid, or for rows and columns. */
  private static final int CAPACITY = 4;

  /** A plan runs on one thread at a time, so there are more where several threads launch. */
  private static final int MOST_PLANS = 64;

  /** A site that has missed so often in a row plans only now and then. */
  private static final int PATIENCE = 8;

  private final Launcher launcher;
  private final CallSite call;
  private @Nullable Entry[] entries = new Entry[CAPACITY];
  private int next;
  private long misses;

  /**
   * A plan, and what its kernel's value and binder had besides the arguments.
   *
   * @param constants those that the annotations name
   */
  private record Entry(
      LaunchPlan plan,
      @Nullable LaunchRange range,
      List<Integer> group,
      Global[] constants,
      @Nullable Object[] values) {
    boolean suits(KernelValue kernel) {
      for (int i = 0; i < constants.length; i++) {
        if (!Objects.equals(values[i], constants[i].get())) {
          return false;
        }
      }
      return LaunchRange.areSame(range, kernel.range()) && group.equals(kernel.group());
    }
  }

  PlanCache(Launcher launcher, CallSite call) {
    this.launcher = launcher;
    this.call = call;
  }

  @Override
  @TruffleBoundary
  public boolean repeat(KernelValue kernel, Object[] given) {
    if (launcher.isTraced()) {
      return false;
    }
    for (Entry entry : entries) {
      if (entry != null
          && !entry.plan.isRunning()
          && entry.suits(kernel)
          && entry.plan.run(kernel.body(), given)) {
        misses = 0;
        return true;
      }
    }
    return false;
  }

  @Override
  @TruffleBoundary
  public void launch(
      KernelValue kernel, Object[] given, int[] order, Object[] bound, CallStack stack) {
    LaunchPlan.Completed completed = launcher.run(kernel, call, bound, stack, false);
    misses += launcher.isTraced() ? 0 : 1;
    if (completed == null || (misses > PATIENCE && Long.bitCount(misses) > 1)) {
      return;
    }
    Global[] constants = constantsOf(kernel.binder(), order);
    LaunchPlan plan = constants == null ? null : launcher.plan(completed, given, order);
    if (constants != null && plan != null) {
      @Nullable Object[] values = new Object[constants.length];
      for (int i = 0; i < values.length; i++) {
        values[i] = constants[i].get();
      }
      Entry oldest = entries[next];
      if (oldest != null && oldest.plan.isRunning() && entries.length < MOST_PLANS) {
        next = entries.length;
        entries = Arrays.copyOf(entries, next + 1);
      }
      entries[next] = new Entry(plan, kernel.range(), kernel.group(), constants, values);
      next = (next + 1) % entries.length;
    }
  }

  /** The globals that the binder reads. Null if it does more than a plan's guards can stand for. */
  private static Global @Nullable [] constantsOf(Closure binder, int[] order) {
    List<ParameterNode> parameters = BodyNode.of(binder.code()).parameters();
    List<Global> constants = new ArrayList<>();
    for (int i = 0; i < order.length; i++) {
      if (order[i] < 0 && !parameters.get(i).hasConstantDefault()) {
        return null;
      }
      constants.addAll(parameters.get(i).globalLengths());
    }
    return binder.captured().length > 0 ? null : constants.toArray(new Global[0]);
  }
}
