package dev.heddle.launcher;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import org.graalvm.polyglot.Value;

/** Draws a vector as a curve and a matrix as a picture, with a caption. */
final class Plot {
  private Plot() {}

  /** The finite values that a plot spans. */
  record Scale(double low, double high) {
    /** The step from 0 to {@code steps - 1} that a value is nearest to. */
    int step(double value, int steps) {
      // Halves, since the difference of two finite numbers may not be finite.
      double span = high / 2 - low / 2;
      return Math.clamp(
          Math.round((span > 0 ? (value / 2 - low / 2) / span : 0.5) * (steps - 1)), 0, steps - 1);
    }

    static String label(double value) {
      return String.format(Locale.ROOT, "%.6g", value)
          .replaceFirst("(\\.[0-9]*?[1-9])0*(e|$)|\\.0*(e|$)", "$1$2$3");
    }
  }

  static String draw(LanguageServices language, Value array, ReplInputs.Screen screen) {
    LanguageServices.Layout layout = language.layout(array);
    long width = layout.shape().getLast();
    List<LanguageServices.Bin> bins;
    String drawing;
    if (layout.shape().size() == 1) {
      Curve curve = new Curve(screen);
      bins = language.bins(array, 1, (int) Math.min(width, curve.width()));
      drawing = curve.draw(bins, scale(bins), width);
    } else {
      long height = layout.shape().getFirst();
      Picture picture = new Picture(screen, height, width);
      int columns = (int) Math.min(width, picture.width());
      bins = language.bins(array, (int) Math.min(height, picture.height()), columns);
      drawing = picture.draw(bins, columns, scale(bins));
    }
    long left = bins.stream().mapToLong(LanguageServices.Bin::notFinite).sum();
    return layout.type()
        + layout.shape()
        + (left == 0 ? "" : ", without the " + left + " not finite")
        + "\n"
        + drawing;
  }

  private static Scale scale(List<LanguageServices.Bin> bins) {
    DoubleSummaryStatistics values =
        bins.stream()
            .flatMapToDouble(bin -> DoubleStream.of(bin.least(), bin.greatest()))
            .filter(Double::isFinite)
            .summaryStatistics();
    if (values.getCount() == 0) {
      throw new UsageException("there is nothing to plot, since no element is finite");
    }
    return new Scale(values.getMin(), values.getMax());
  }
}
