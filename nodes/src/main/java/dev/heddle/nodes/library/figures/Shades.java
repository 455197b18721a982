package dev.heddle.nodes.library.figures;

import java.util.function.IntBinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A matrix with row 0 at the top, scaled to the screen. In colour a character holds two square
 * pixels, one above the other; without, it is one pixel, shaded by its glyph.
 */
final class Shades {
  /** From dark violet to yellow, in the 256 colours of xterm. */
  private static final int[] COLOURS = {53, 54, 60, 24, 30, 36, 35, 71, 77, 113, 149, 184, 226};

  private static final String SHADES = ".:-=+*#%@";
  private static final String RESET = "\033[0m";

  /** A small matrix is enlarged, but no further than this. */
  private static final int LARGEST_ZOOM = 4;

  private final boolean hasColour;
  private final int height;
  private final int width;

  Shades(Screen screen, long rows, long columns) {
    hasColour = screen.hasColour();
    int perLine = hasColour ? 2 : 1;
    double fit =
        Math.min(
            (screen.columns() - 1.0) / (double) columns,
            2.0 * Math.max(1, screen.rows() - 4) / (double) rows);
    // A whole zoom gives every element the same size.
    double zoom = fit < 1 ? fit : Math.min(LARGEST_ZOOM, fit < 2 ? 1 : 2 * Math.floor(fit / 2));
    height = (int) Math.max(1, Math.round((double) rows * zoom * perLine / 2));
    width = (int) Math.max(1, Math.round((double) columns * zoom));
  }

  /** In pixels. */
  int height() {
    return height;
  }

  int width() {
    return width;
  }

  /** {@code columns} is how many of the values make a row. */
  String draw(double[] means, int columns, Scale scale) {
    int rows = means.length / columns;
    int steps = hasColour ? COLOURS.length : SHADES.length();
    IntBinaryOperator step =
        (y, x) -> {
          double mean =
              y == height ? Double.NaN : means[y * rows / height * columns + x * columns / width];
          return !scale.shows(mean) ? -1 : scale.step(mean, steps);
        };
    StringBuilder out = new StringBuilder();
    for (int y = 0; y < height; y += hasColour ? 2 : 1) {
      for (int x = 0; x < width; x++) {
        out.append(cell(step.applyAsInt(y, x), hasColour ? step.applyAsInt(y + 1, x) : -1));
      }
      out.append('\n');
    }
    String legend =
        IntStream.range(0, steps).mapToObj(each -> cell(each, each)).collect(Collectors.joining());
    return out + Scale.label(scale.low()) + " " + legend + " " + Scale.label(scale.high()) + "\n";
  }

  /** A negative step is left empty. */
  private String cell(int upper, int lower) {
    if (!hasColour) {
      return upper < 0 ? " " : SHADES.substring(upper, upper + 1);
    }
    if (upper < 0) {
      return lower < 0 ? " " : "\033[38;5;" + COLOURS[lower] + "m▄" + RESET;
    }
    return "\033[38;5;"
        + COLOURS[upper]
        + (lower < 0 ? "" : ";48;5;" + COLOURS[lower])
        + "m▀"
        + RESET;
  }
}
