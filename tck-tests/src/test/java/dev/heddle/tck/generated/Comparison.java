package dev.heddle.tck.generated;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Holds a compiled backend to the interpreter's results. One thread uses it at a time. */
final class Comparison implements AutoCloseable {
  private static final int EXCERPT = 160;

  /** Differences with one symptom count as the same failure while shrinking. */
  record Difference(Runner culprit, String symptom, String details) {}

  record Verdict(Outcome expected, Optional<Difference> difference) {}

  private final Runner reference = new Runner("interp", 1);
  private final List<Runner> candidates = new ArrayList<>();
  private final Optional<PtxDump> dump;

  Comparison(String backend, boolean ptx) {
    this(everyMode(backend), ptx);
  }

  /** Only optimized code, on two threads. */
  static Comparison quick(String backend, boolean ptx) {
    return new Comparison(List.of(new Runner(backend, 2)), ptx);
  }

  private static List<Runner> everyMode(String backend) {
    List<Runner> runners = new ArrayList<>(List.of(new Runner(backend, 1)));
    if (backend.equals("cpu")) {
      runners.add(new Runner(backend, 2));
    }
    runners.add(new Runner(backend, 2, Map.of("heddle.Debug", "true")));
    return runners;
  }

  private Comparison(List<Runner> runners, boolean ptx) {
    candidates.addAll(runners);
    dump = ptx ? Optional.of(new PtxDump()) : Optional.empty();
    dump.ifPresent(each -> candidates.add(each.runner()));
  }

  Verdict compare(Program program) {
    return compare(program, candidates);
  }

  private Verdict compare(Program program, List<Runner> runners) {
    String source = program.source();
    Outcome expected = reference.run(source);
    if (expected.kind() == Outcome.Kind.CRASHED) {
      return new Verdict(
          expected,
          Optional.of(
              new Difference(reference, reference + " " + summary(expected), expected.text())));
    }
    for (Runner candidate : runners) {
      Outcome actual =
          dump.filter(each -> each.runner().equals(candidate))
              .map(each -> each.run(source))
              .orElseGet(() -> candidate.run(source));
      if (!expected.agreesWith(actual)) {
        String symptom =
            actual.kind() == Outcome.Kind.CRASHED
                ? candidate + " " + summary(actual)
                : "%s %s, but %s %s"
                    .formatted(
                        reference,
                        summary(expected),
                        candidate,
                        actual.kind() == expected.kind() ? "differs" : summary(actual));
        return new Verdict(
            expected, Optional.of(new Difference(candidate, symptom, details(expected, actual))));
      }
    }
    return new Verdict(expected, Optional.empty());
  }

  /** Shrinks a program that shows the difference, and describes the result. */
  String explain(long seed, Program program, Difference difference) {
    // Compiling is what takes time, and a crash of the interpreter needs none.
    List<Runner> runners = candidates.stream().filter(difference.culprit()::equals).toList();
    Program small =
        Shrinker.shrink(
            program,
            candidate ->
                compare(candidate, runners)
                    .difference()
                    .filter(found -> found.symptom().equals(difference.symptom()))
                    .isPresent());
    // A failure that comes and goes may not show again.
    String details = compare(small).difference().orElse(difference).details();
    return "seed %d: %s\n%s\n\n%s".formatted(seed, difference.symptom(), details, small.source());
  }

  /** Leaves out numbers, which change as a program shrinks. */
  private static String summary(Outcome outcome) {
    String kind = outcome.kind().name().toLowerCase(Locale.ROOT);
    String firstLine = outcome.text().lines().findFirst().orElse("");
    return outcome.kind() == Outcome.Kind.CRASHED
        ? kind + ": " + firstLine.replaceAll("\\d+", "N")
        : kind;
  }

  private static String details(Outcome expected, Outcome actual) {
    if (expected.kind() != Outcome.Kind.FINISHED || actual.kind() != Outcome.Kind.FINISHED) {
      return "expected: " + report(expected) + "\n  actual: " + report(actual);
    }
    int at = Arrays.mismatch(expected.text().toCharArray(), actual.text().toCharArray());
    long line = 1 + expected.text().chars().limit(at).filter(each -> each == '\n').count();
    return "output line %d\nexpected: %s\n  actual: %s"
        .formatted(line, excerpt(expected.text(), at), excerpt(actual.text(), at));
  }

  private static String report(Outcome outcome) {
    return outcome.kind() == Outcome.Kind.FINISHED ? "no error" : outcome.text().strip();
  }

  private static String excerpt(String text, int at) {
    int start = Math.max(text.lastIndexOf('\n', at - 1) + 1, at - EXCERPT / 2);
    return text.substring(start, Math.min(text.length(), start + EXCERPT))
        .lines()
        .findFirst()
        .orElse("");
  }

  @Override
  public void close() {
    reference.close();
    candidates.forEach(Runner::close);
    dump.ifPresent(PtxDump::delete);
  }
}
