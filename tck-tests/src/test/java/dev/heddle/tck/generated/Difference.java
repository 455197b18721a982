package dev.heddle.tck.generated;

import java.util.Arrays;
import java.util.Locale;

/**
 * How the run named {@code culprit} went wrong. Differences with one symptom count as the same
 * failure while shrinking.
 */
public record Difference(String culprit, String symptom, String details) {
  private static final int EXCERPT = 160;

  public static Difference crash(String culprit, Outcome outcome) {
    return new Difference(culprit, culprit + " " + summary(outcome), outcome.text());
  }

  public static Difference between(
      String reference, Outcome expected, String culprit, Outcome actual) {
    String symptom =
        actual.kind() == Outcome.Kind.CRASHED
            ? culprit + " " + summary(actual)
            : "%s %s, but %s %s"
                .formatted(
                    reference,
                    summary(expected),
                    culprit,
                    actual.kind() == expected.kind() ? "differs" : summary(actual));
    return new Difference(culprit, symptom, details(expected, actual));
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
}
