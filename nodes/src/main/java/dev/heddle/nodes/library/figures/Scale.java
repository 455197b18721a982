package dev.heddle.nodes.library.figures;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Locale;
import java.util.stream.Stream;

/** The values that an axis or a colour bar spans. */
record Scale(double low, double high, boolean isLog) {
  /** Over those of the values that it {@link #shows}; its bounds are infinite if there are none. */
  static Scale over(Stream<double[]> values, boolean isLog) {
    DoubleSummaryStatistics range =
        values
            .flatMapToDouble(Arrays::stream)
            .filter(new Scale(0, 0, isLog)::shows)
            .summaryStatistics();
    return new Scale(range.getMin(), range.getMax(), isLog);
  }

  boolean shows(double value) {
    return Double.isFinite(value) && (!isLog || value > 0);
  }

  boolean isEmpty() {
    return low > high;
  }

  /** From 0 at {@code low} to 1 at {@code high}. */
  double fraction(double value) {
    // Halves, since the difference of two finite numbers may not be finite.
    double span = spaced(high) / 2 - spaced(low) / 2;
    return span > 0 ? (spaced(value) / 2 - spaced(low) / 2) / span : 0.5;
  }

  private double spaced(double value) {
    return isLog ? Math.log(value) : value;
  }

  double middle() {
    return isLog ? Math.sqrt(low) * Math.sqrt(high) : low / 2 + high / 2;
  }

  /** The step from 0 to {@code steps - 1} that a value is nearest to. */
  int step(double value, int steps) {
    return Math.clamp(Math.round(fraction(value) * (steps - 1)), 0, steps - 1);
  }

  static String label(double value) {
    return label(value, 6);
  }

  static String label(double value, int digits) {
    return String.format(Locale.ROOT, "%." + digits + "g", value + 0.0)
        .replaceFirst("(\\.[0-9]*?[1-9])0*(e|$)|\\.0*(e|$)", "$1$2$3");
  }
}
