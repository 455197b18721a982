package dev.heddle.nodes.execution.launch;

import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Buffer;
import dev.heddle.nodes.execution.placement.BackendChoice;
import dev.heddle.nodes.execution.races.PositionTracker;
import dev.heddle.nodes.execution.races.RaceCheck;
import dev.heddle.nodes.runtime.HeddleOptions;
import dev.heddle.nodes.specialization.Residual;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Starts a {@link RaceCheck} for each launch that may have a race, if the context asks for it. */
final class RaceChecks {
  private final LaunchEnvironment context;
  private final PositionTracker positions;
  private final BackendChoice choice;
  private boolean announced;

  // Of the launches that have been watched.
  private long count;
  private Duration spent = Duration.ZERO;

  private RaceChecks(LaunchEnvironment context, BackendChoice choice) {
    this.context = context;
    this.choice = choice;
    positions = new PositionTracker(context.env());
  }

  /** Null unless the option is set. */
  static @Nullable RaceChecks of(LaunchEnvironment context, BackendChoice choice) {
    return context.env().getOptions().get(HeddleOptions.CHECK_RACES)
        ? new RaceChecks(context, choice)
        : null;
  }

  /** Whether any launch of it could need watching. The library's own code has no races. */
  static boolean concerns(Residual residual) {
    return !residual.functions().isEmpty();
  }

  /**
   * Proofs rely on bounds checks, and on no debugger changing a variable. The {@code interp}
   * backend does without them, so that it can test them.
   */
  boolean mustWatch(LaunchRequest request, Version version, Launch launch) {
    if (!concerns(request.residual())) {
      return false;
    }
    ElementLaunch elements = request.elements();
    return choice.kind() == BackendKind.INTERP
        || request.kernel().code().isUnchecked()
        || context.debugger().isAttached()
        || request.residual().kernel().debugging().showsLocals()
        || !(elements == null ? version.isRaceFree(launch) : elements.writesOnlyOwnRows());
  }

  void watch(LaunchRequest request, LaunchOutput output) {
    long begun = System.nanoTime();
    try (RaceCheck check = start(request)) {
      count++;
      new InterpretedLaunch(context, request, output, check)
          .runAs("checking races, launch " + count + ": ", spent);
    } finally {
      spent = spent.plusNanos(System.nanoTime() - begun);
    }
  }

  private RaceCheck start(LaunchRequest request) {
    BackendKind backend = choice.kind();
    if (!announced && backend != BackendKind.AUTO && backend != BackendKind.INTERP) {
      announced = true;
      context
          .console()
          .note(
              "launches that may have races are interpreted, and not run on `" + backend + "`",
              null);
    }
    Residual residual = request.residual();
    positions.follow(residual.functions(), request.site().node());
    RaceCheck check =
        new RaceCheck(
            context.debugger(),
            positions,
            item -> request.range().describe(request.kernel().code(), item),
            !residual.kernel().group().isEmpty());
    List<RaceCheck.Named> arrays = new ArrayList<>();
    for (Buffer buffer : residual.kernel().arrays()) {
      arrays.add(
          new RaceCheck.Named(
              buffer.name(),
              request.arrays().get(buffer.id()),
              residual.accessOf(buffer).accumulates()));
    }
    check.watchArguments(
        arrays, Arrays.stream(residual.writtenIds()).mapToObj(request.arrays()::get).toList());
    return check;
  }
}
