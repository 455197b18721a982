package dev.heddle.nodes.launch;

import dev.heddle.language.backend.Launch;
import dev.heddle.nodes.HeddleContext;
import dev.heddle.nodes.call.Trail;
import dev.heddle.nodes.element.ElementSet;
import dev.heddle.nodes.element.Planner;
import dev.heddle.nodes.element.Schedule;
import dev.heddle.nodes.partial.LaunchValues;
import dev.heddle.nodes.placement.Placement;
import dev.heddle.nodes.tree.HeddleNode;
import dev.heddle.nodes.value.KernelValue;

/** What a launch of an element kernel adds to any other: its set, its schedule and its passes. */
final class ElementLaunch {
  private final Planner planner;
  private final ElementSet set;
  private final LaunchValues values;
  private final Versions.Version version;
  private Schedule schedule;
  private boolean isForGpu;

  /** For a set that is not empty, and has passed its checks. */
  ElementLaunch(
      Planner planner,
      ElementSet set,
      LaunchValues values,
      Versions.Version version,
      boolean isForGpu) {
    this.planner = planner;
    this.set = set;
    this.values = values;
    this.version = version;
    this.isForGpu = isForGpu;
    schedule = planner.schedule(set, isForGpu);
  }

  Schedule schedule() {
    return schedule;
  }

  Launch launch() {
    return schedule.launch(values.words(), values.arrays(), version.profile().traffic());
  }

  /** Cuts the set again if {@code choice} is the other kind of processor, and says if it did. */
  boolean adaptTo(Placement.Choice choice) {
    if (choice.isGpu() == isForGpu || !schedule.hasBlocks()) {
      return false;
    }
    isForGpu = choice.isGpu();
    schedule = planner.schedule(set, isForGpu);
    return true;
  }

  /** Runs the passes that complete the float sums. */
  void complete(HeddleContext context, HeddleNode site, Trail trail, Placement.Choice choice) {
    schedule.complete((name, extent, arguments) -> {
      KernelValue pass = (KernelValue) context.prelude().value("elements.hed", name);
      LaunchRange range = new LaunchRange(new long[1], new long[] {extent});
      context.launcher().launchAfter(choice, pass, range, site, arguments, trail);
    });
  }
}
