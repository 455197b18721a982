package dev.heddle.launcher;

import java.util.List;

/** A vector in Braille dots. A column spans all the elements behind it, so no spike is lost. */
final class Curve {
  private static final int MARGIN = 13;
  private static final char BLANK = '\u2800';

  /** The bit of each of a character's dots, by row and column. */
  private static final int[][] DOTS = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};

  private final int[][] cells;

  Curve(ReplInputs.Screen screen) {
    cells =
        new int[Math.clamp(screen.rows() - 5, 2, 12)]
            [Math.clamp(screen.columns() - MARGIN - 3, 8, 120)];
  }

  /** In dots. */
  int width() {
    return 2 * cells[0].length;
  }

  String draw(List<LanguageServices.Bin> bins, Plot.Scale scale, long length) {
    int height = 4 * cells.length;
    Plot.Scale across = new Plot.Scale(0, bins.size() - 1);
    for (int i = 0; i < bins.size(); i++) {
      LanguageServices.Bin bin = bins.get(i);
      if (!Double.isNaN(bin.mean())) {
        int x = across.step(i, width());
        line(x, scale.step(bin.least(), height), x, scale.step(bin.greatest(), height));
        if (i > 0 && !Double.isNaN(bins.get(i - 1).mean())) {
          line(
              across.step(i - 1, width()),
              scale.step(bins.get(i - 1).mean(), height),
              x,
              scale.step(bin.mean(), height));
        }
      }
    }
    return framed(scale, Long.toString(length - 1));
  }

  /** Dots count from the bottom left. */
  private void line(int x0, int y0, int x1, int y1) {
    int steps = Math.max(1, Math.max(Math.abs(x1 - x0), Math.abs(y1 - y0)));
    for (int step = 0; step <= steps; step++) {
      int x = x0 + Math.round((float) (x1 - x0) * step / steps);
      int y = 4 * cells.length - 1 - y0 - Math.round((float) (y1 - y0) * step / steps);
      cells[y / 4][x / 2] |= DOTS[y % 4][x % 2];
    }
  }

  private String framed(Plot.Scale scale, String lastIndex) {
    String high = Plot.Scale.label(scale.high());
    String low = Plot.Scale.label(scale.low());
    int margin = Math.max(high.length(), low.length());
    StringBuilder out = new StringBuilder();
    for (int row = 0; row < cells.length; row++) {
      String label = row == 0 ? high : row == cells.length - 1 ? low : "";
      out.repeat(' ', margin - label.length()).append(label).append(label.isEmpty() ? " │" : " ┤");
      for (int dots : cells[row]) {
        out.append(dots == 0 ? ' ' : (char) (BLANK + dots));
      }
      out.append('\n');
    }
    out.repeat(' ', margin + 2)
        .append('0')
        .repeat(' ', Math.max(1, cells[0].length - 1 - lastIndex.length()));
    return out.append(lastIndex).append('\n').toString().replaceAll(" +\n", "\n");
  }
}
