package dev.heddle.nodes.execution.launch;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Launch;
import dev.heddle.nodes.execution.placement.Decision;
import dev.heddle.nodes.library.element.ElementPlanner;
import dev.heddle.nodes.library.element.ElementSchedule;
import dev.heddle.nodes.library.element.ElementSet;
import dev.heddle.nodes.runtime.Prelude;
import dev.heddle.nodes.specialization.LaunchValues;
import dev.heddle.nodes.specialization.Residual;
import dev.heddle.nodes.value.CallSite;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.ElementArgument;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.LaunchRange;
import java.util.List;
import java.util.stream.IntStream;

/** What a launch of an element kernel adds to any other: its set, its schedule and its passes. */
final class ElementLaunch {
  private final ElementPlanner planner;
  private final ElementSet set;
  private final LaunchValues values;
  private final Version version;
  private ElementSchedule schedule;
  private boolean isForGpu;

  /** For a set that is not empty, and has passed its checks. */
  ElementLaunch(
      ElementPlanner planner,
      ElementSet set,
      LaunchValues values,
      Version version,
      boolean isForGpu) {
    this.planner = planner;
    this.set = set;
    this.values = values;
    this.version = version;
    this.isForGpu = isForGpu;
    schedule = planner.schedule(set, isForGpu);
  }

  ElementSchedule schedule() {
    return schedule;
  }

  Launch launch() {
    return schedule.launch(values.words(), values.arrays(), version.profile().traffic());
  }

  /**
   * Whether each element writes only rows that are its own, and that no other argument shows. The
   * maps of such arguments are known to name no row twice.
   */
  boolean writesOnlyOwnRows() {
    Residual residual = version.residual();
    List<NdArray> arrays = values.arrays();
    for (int id : residual.writtenIds()) {
      NdArray written = arrays.get(id);
      if (written.repeats()
          || IntStream.range(0, arrays.size())
              .anyMatch(other -> other != id && written.overlaps(arrays.get(other)))) {
        return false;
      }
    }
    return set.bindings().stream()
        .noneMatch(binding ->
            binding.route() == ElementArgument.Route.WHOLE
                && residual.writesBinding(binding.number()));
  }

  /** Cuts the set again if {@code decision} is the other kind of processor, and says if it did. */
  boolean adaptTo(Decision decision) {
    if (decision.isGpu() == isForGpu || !schedule.hasBlocks()) {
      return false;
    }
    isForGpu = decision.isGpu();
    schedule = planner.schedule(set, isForGpu);
    return true;
  }

  /** Runs the passes that complete the float sums. */
  void complete(
      Launcher launcher, Prelude prelude, CallSite site, CallStack stack, Decision decision) {
    schedule.complete((name, extent, arguments) -> {
      KernelValue pass = (KernelValue) prelude.value("elements.hed", name);
      LaunchRange range = new LaunchRange(new long[1], new long[] {extent});
      launcher.launchAfter(decision, pass, range, site, arguments, stack);
    });
  }
}
