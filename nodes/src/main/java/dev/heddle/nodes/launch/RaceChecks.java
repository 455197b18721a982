package dev.heddle.nodes.launch;

import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.language.ir.Buffer;
import dev.heddle.nodes.HeddleContext;
import dev.heddle.nodes.HeddleOptions;
import dev.heddle.nodes.partial.Residual;
import dev.heddle.nodes.races.Positions;
import dev.heddle.nodes.races.RaceCheck;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Starts a {@link RaceCheck} for each launch of a context that asks for them. */
final class RaceChecks {
  private final String backend;
  private final Positions positions;
  private boolean announced;

  private RaceChecks(TruffleLanguage.Env env) {
    backend = env.getOptions().get(HeddleOptions.BACKEND);
    positions = new Positions(env);
  }

  /** Null unless the option is set. */
  static @Nullable RaceChecks of(TruffleLanguage.Env env) {
    return env.getOptions().get(HeddleOptions.CHECK_RACES) ? new RaceChecks(env) : null;
  }

  RaceCheck start(Request request) {
    if (!announced && !backend.equals("auto") && !backend.equals("interp")) {
      announced = true;
      HeddleContext.get(null)
          .note(
              "kernels are interpreted to check for races, and not run on `" + backend + "`", null);
    }
    Residual residual = request.residual();
    positions.follow(residual.functions(), request.site());
    RaceCheck check =
        new RaceCheck(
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
