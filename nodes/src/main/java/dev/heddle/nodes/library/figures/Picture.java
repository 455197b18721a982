package dev.heddle.nodes.library.figures;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.value.Figure;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A figure of a matrix of {@code rows} by {@code columns}, which may have been shrunk.
 *
 * @param channels the values, in rows of {@code width}; or red, green, blue and perhaps opacity,
 *     from 0 to 1
 */
record Picture(
    Captions captions, long rows, long columns, int width, List<double[]> channels, Scale scale)
    implements Figure {
  /** More pixels a side would not show. */
  private static final int LONGEST_SIDE = 1024;

  /** The array has its channels along a third axis. */
  static Picture of(Captions captions, NdArray array, boolean isLog) {
    int height = (int) Math.min(array.length(0), LONGEST_SIDE);
    int width = (int) Math.min(array.length(1), LONGEST_SIDE);
    List<double[]> channels =
        LongStream.range(0, array.length(2))
            .mapToObj(k -> Bin.means(Bin.of(array.select(2, k), height, width)))
            .toList();
    Scale scale =
        channels.size() > 1 ? new Scale(0, 1, false) : Scale.over(channels.stream(), isLog);
    if (scale.isEmpty()) {
      throw HeddleError.value(
          "there is nothing to show, since no element is finite" + (isLog ? " and positive" : ""));
    }
    return new Picture(captions, array.length(0), array.length(1), width, channels, scale);
  }

  int height() {
    return channels.getFirst().length / width;
  }

  boolean hasOwnColours() {
    return channels.size() > 1;
  }

  /** As ARGB. What the scale cannot show is transparent. */
  int pixel(int number) {
    if (!hasOwnColours()) {
      double value = channels.getFirst()[number];
      return scale.shows(value) ? 0xff000000 | ColourScale.rgb(scale.fraction(value)) : 0;
    }
    int argb = channels.size() > 3 ? scale.step(channels.getLast()[number], 256) : 255;
    for (double[] channel : channels.subList(0, 3)) {
      argb = argb << 8 | scale.step(channel[number], 256);
    }
    return argb;
  }

  @Override
  public String text() {
    Shades shades = new Shades(Screen.USUAL, rows, columns);
    double[] grey = new double[channels.getFirst().length];
    Arrays.setAll(
        grey,
        k -> channels.stream().limit(3).mapToDouble(channel -> channel[k]).average().orElseThrow());
    return captions.around(shades.draw(grey, width, scale), "");
  }
}
