package dev.heddle.nodes.library.figures;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.Arrays;
import java.util.List;

/** The REPL's {@code :plot}: a vector as a curve and a matrix as a picture, with a caption. */
public final class ArraySketch {
  private ArraySketch() {}

  public static String of(Object value, Screen screen) {
    NdArray array = plottable(value);
    long width = array.length(array.rank() - 1);
    List<Bin> bins;
    String drawing;
    if (array.rank() == 1) {
      Braille dots = new Braille(screen);
      bins = Bin.of(array.withNewAxis(0), 1, (int) Math.min(width, dots.width()));
      drawCurve(dots, bins, scale(bins));
      drawing = dots.framed(scale(bins), "0", "", Long.toString(width - 1));
    } else {
      Shades picture = new Shades(screen, array.length(0), width);
      int columns = (int) Math.min(width, picture.width());
      bins = Bin.of(array, (int) Math.min(array.length(0), picture.height()), columns);
      drawing = picture.draw(Bin.means(bins), columns, scale(bins));
    }
    long left = bins.stream().mapToLong(Bin::notFinite).sum();
    return array.type()
        + Arrays.toString(array.shape())
        + (left == 0 ? "" : ", without the " + left + " not finite")
        + "\n"
        + drawing;
  }

  private static NdArray plottable(Object value) {
    if (!(value instanceof ArrayValue array)) {
      throw ValueKinds.expected("what is plotted", "an array", ValueKinds.of(value));
    }
    if (array.data().rank() > 2 || array.data().size() == 0) {
      throw HeddleError.value(
              "a plot needs elements in 1 or 2 dimensions, not the shape "
                  + Wording.tuple(array.data().shape()))
          .withHint(array.data().rank() > 2 ? "plot a part of it, as in `a[:, :, 0]`" : null);
    }
    return array.data();
  }

  private static Scale scale(List<Bin> bins) {
    Scale scale =
        Scale.over(bins.stream().map(bin -> new double[] {bin.least(), bin.greatest()}), false);
    if (scale.isEmpty()) {
      throw HeddleError.value("there is nothing to plot, since no element is finite");
    }
    return scale;
  }

  /** A column spans all the elements behind it, so no spike is lost. */
  private static void drawCurve(Surface dots, List<Bin> bins, Scale scale) {
    Scale across = new Scale(0, bins.size() - 1, false);
    int height = dots.height();
    for (int i = 0; i < bins.size(); i++) {
      Bin bin = bins.get(i);
      if (!Double.isNaN(bin.mean())) {
        int x = across.step(i, dots.width());
        dots.line(x, scale.step(bin.least(), height), x, scale.step(bin.greatest(), height));
        if (i > 0 && !Double.isNaN(bins.get(i - 1).mean())) {
          dots.line(
              across.step(i - 1, dots.width()),
              scale.step(bins.get(i - 1).mean(), height),
              x,
              scale.step(bin.mean(), height));
        }
      }
    }
  }
}
