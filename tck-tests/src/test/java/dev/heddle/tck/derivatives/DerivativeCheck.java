package dev.heddle.tck.derivatives;

import dev.heddle.tck.generated.Difference;
import dev.heddle.tck.generated.Outcome;
import dev.heddle.tck.generated.Runner;
import dev.heddle.tck.generated.Shrinker;
import dev.heddle.tck.generated.Trial;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Holds reverse mode to forward mode by the dot-product test, forward mode to finite differences,
 * and a backend to the interpreter's bits. A program that has a jump near its argument counts as
 * faulted, and is spared the finite differences.
 */
final class DerivativeCheck implements Trial {
  private final String backend;
  private final Runner runner;
  private final Runner interpreter = new Runner("interp", 1, Map.of(), Optional.empty());

  DerivativeCheck(String backend) {
    this.backend = backend;
    runner =
        backend.equals("interp") ? interpreter : new Runner(backend, 2, Map.of(), Optional.empty());
  }

  @Override
  public Verdict compare(long seed) {
    return check(ObjectiveGenerator.generate(seed));
  }

  private Verdict check(Objective objective) {
    Outcome outcome = runner.run(objective.source(), "generated.hed");
    if (outcome.kind() != Outcome.Kind.FINISHED) {
      String message = outcome.text().lines().findFirst().orElse("").replaceAll("\\d+", "N");
      return wrong(outcome, message);
    }
    Verdict verdict = judge(outcome);
    if (verdict.difference().isEmpty()
        && objective.hasSameBitsEverywhere()
        && !backend.equals("interp")) {
      Outcome expected = interpreter.run(objective.source(), "generated.hed");
      if (!expected.equals(outcome)) {
        return new Verdict(
            expected, Optional.of(Difference.between("interp", expected, backend, outcome)));
      }
    }
    return verdict;
  }

  /** The lines are those that {@link Objective} prints. */
  static Verdict judge(Outcome outcome) {
    List<String> lines = outcome.text().lines().toList();
    if (Stream.of(lines.getFirst().split(" ", -1)).distinct().count() > 1) {
      return wrong(outcome, "the value has other bits under a derivative");
    }
    double[] slopes = numbers(lines.get(1));
    double tangent = slopes[1];
    double scale = 1 + slopes[2];
    if (!(Math.abs(slopes[0] - tangent) <= 1e-10 * scale)) {
      return wrong(outcome, "reverse mode differs from forward mode");
    }
    double[] differences = numbers(lines.get(2));
    if (DoubleStream.of(differences).anyMatch(each -> Math.abs(each - tangent) <= 1e-6 * scale)) {
      return new Verdict(outcome, Optional.empty());
    }
    return Math.abs(differences[1] - differences[2]) > 1e-6 * scale
        ? new Verdict(new Outcome(Outcome.Kind.FAULTED, outcome.text()), Optional.empty())
        : wrong(outcome, "forward mode differs from finite differences");
  }

  private static double[] numbers(String line) {
    return Stream.of(line.split(" ", -1))
        .mapToDouble(word -> word.matches("-?(nan|inf)") ? Double.NaN : Double.parseDouble(word))
        .toArray();
  }

  private static Verdict wrong(Outcome outcome, String symptom) {
    return new Verdict(outcome, Optional.of(new Difference("derivative", symptom, outcome.text())));
  }

  @Override
  public String explain(long seed, Difference difference) {
    Objective small =
        Shrinker.shrink(
            ObjectiveGenerator.generate(seed),
            objective ->
                check(objective)
                    .difference()
                    .filter(found -> found.symptom().equals(difference.symptom()))
                    .isPresent());
    String details = check(small).difference().orElse(difference).details();
    return "seed %d: %s\n%s\n\n%s".formatted(seed, difference.symptom(), details, small.source());
  }

  @Override
  public void close() {
    runner.close();
    interpreter.close();
  }
}
