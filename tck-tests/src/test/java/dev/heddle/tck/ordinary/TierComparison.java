package dev.heddle.tck.ordinary;

import dev.heddle.tck.generated.Difference;
import dev.heddle.tck.generated.Outcome;
import dev.heddle.tck.generated.Runner;
import dev.heddle.tck.generated.Shrinker;
import dev.heddle.tck.generated.Trial;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.graalvm.polyglot.Engine;

/**
 * Holds native code to the interpreter: output, error report, globals and, for some seeds,
 * coverage.
 */
final class TierComparison implements Trial {
  static final Tier INTERPRETED = new Tier("interp", Map.of());
  static final Tier NATIVE = new Tier("cpu", Map.of("heddle.Compile", "always"));

  private static final int COVERAGE_INTERVAL = 10;

  record Tier(String backend, Map<String, String> options) {}

  /** All that a run shows. The output and the globals have the form of a finished program's. */
  private record Observed(Outcome ending, Outcome output, Outcome globals, Outcome counts) {}

  private final Engine engine =
      Engine.newBuilder("heddle").option("engine.WarnInterpreterOnly", "false").build();
  private final Tier candidate;

  TierComparison(Tier candidate) {
    this.candidate = candidate;
  }

  @Override
  public Verdict compare(long seed) {
    return compare(ScriptGenerator.generate(seed), seed);
  }

  private Verdict compare(Script script, long seed) {
    boolean counted = seed % COVERAGE_INTERVAL == 0;
    Observed expected = observe(script, INTERPRETED, counted);
    if (expected.ending().kind() == Outcome.Kind.CRASHED) {
      return new Verdict(
          expected.ending(), Optional.of(Difference.crash("interp", expected.ending())));
    }
    Observed actual = observe(script, candidate, counted);
    return new Verdict(
        expected.ending(),
        difference("", expected.ending(), actual.ending())
            .or(() -> difference("'s output", expected.output(), actual.output()))
            .or(() -> difference("'s dump of globals", expected.globals(), actual.globals()))
            .or(() -> difference("'s coverage", expected.counts(), actual.counts())));
  }

  private Optional<Difference> difference(String part, Outcome expected, Outcome actual) {
    return expected.equals(actual)
        ? Optional.empty()
        : Optional.of(Difference.between("interp", expected, candidate.backend() + part, actual));
  }

  private Observed observe(Script script, Tier tier, boolean counted) {
    if (!counted) {
      return observe(script, tier.backend(), tier.options());
    }
    try {
      Path file = Files.createTempFile("heddle-counts", ".lcov");
      try {
        Map<String, String> options = new HashMap<>(tier.options());
        options.put("heddle.Coverage", file.toString());
        Observed run = observe(script, tier.backend(), options);
        return new Observed(
            run.ending(), run.output(), run.globals(), finished(Files.readString(file)));
      } finally {
        Files.delete(file);
      }
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }

  /** Each run has a new context, so that no global is left from an earlier program. */
  private Observed observe(Script script, String backend, Map<String, String> options) {
    try (Runner runner = new Runner(backend, 2, options, Optional.of(engine))) {
      Outcome ending = runner.run(script.source(), "generated.hed");
      String output = runner.printed();
      StringBuilder globals = new StringBuilder();
      // One at a time, because reading a global that has no value is an error.
      for (int i = 0;
          i < script.inspections().size() && ending.kind() != Outcome.Kind.CRASHED;
          i++) {
        String inspection = script.inspections().get(i);
        Outcome shown = runner.run(Script.withHelpers(inspection), "global" + i + ".hed");
        globals.append(inspection).append(": ").append(shown.text());
        ending = shown.kind() == Outcome.Kind.CRASHED ? shown : ending;
      }
      return new Observed(ending, finished(output), finished(globals.toString()), finished(""));
    }
  }

  private static Outcome finished(String text) {
    return new Outcome(Outcome.Kind.FINISHED, text);
  }

  @Override
  public String explain(long seed, Difference difference) {
    Script small =
        Shrinker.shrink(
            ScriptGenerator.generate(seed),
            script ->
                compare(script, seed)
                    .difference()
                    .filter(found -> found.symptom().equals(difference.symptom()))
                    .isPresent());
    // A failure that comes and goes may not show again.
    String details = compare(small, seed).difference().orElse(difference).details();
    return "seed %d: %s\n%s\n\n%s".formatted(seed, difference.symptom(), details, small.source());
  }

  @Override
  public void close() {
    engine.close();
  }
}
