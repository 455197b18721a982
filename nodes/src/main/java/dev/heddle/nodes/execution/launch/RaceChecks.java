package dev.heddle.nodes.execution.launch;

import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.ir.Buffer;
import dev.heddle.nodes.execution.races.PositionTracker;
import dev.heddle.nodes.execution.races.RaceCheck;
import dev.heddle.nodes.runtime.HeddleOptions;
import dev.heddle.nodes.specialization.Residual;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Starts a {@link RaceCheck} for each launch of a context that asks for them. */
final class RaceChecks {
  private final LaunchEnvironment context;
  private final PositionTracker positions;
  private boolean announced;

  private RaceChecks(LaunchEnvironment context) {
    this.context = context;
    positions = new PositionTracker(context.env());
  }

  /** Null unless the option is set. */
  static @Nullable RaceChecks of(LaunchEnvironment context) {
    return context.env().getOptions().get(HeddleOptions.CHECK_RACES)
        ? new RaceChecks(context)
        : null;
  }

  RaceCheck start(LaunchRequest request) {
    BackendKind backend = context.env().getOptions().get(HeddleOptions.BACKEND);
    if (!announced && backend != BackendKind.AUTO && backend != BackendKind.INTERP) {
      announced = true;
      context
          .console()
          .note(
              "kernels are interpreted to check for races, and not run on `" + backend + "`", null);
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
