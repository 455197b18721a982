package dev.heddle.nodes.library.figures;

/** Dots in a terminal, eight to a character. */
final class Braille implements Surface {
  private static final int MARGIN = 13;
  private static final char BLANK = '\u2800';

  /** The bit of each of a character's dots, by row and column. */
  private static final int[][] DOTS = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};

  private final int[][] cells;

  Braille(Screen screen) {
    cells =
        new int[Math.clamp(screen.rows() - 5, 2, 12)]
            [Math.clamp(screen.columns() - MARGIN - 3, 8, 120)];
  }

  @Override
  public int width() {
    return 2 * cells[0].length;
  }

  @Override
  public int height() {
    return 4 * cells.length;
  }

  @Override
  public void dot(int x, int y) {
    int row = height() - 1 - y;
    cells[row / 4][x / 2] |= DOTS[row % 4][x % 2];
  }

  /** With the ends of {@code vertical} beside it, and three labels below. */
  String framed(Scale vertical, String left, String middle, String right) {
    String high = Scale.label(vertical.high());
    String low = Scale.label(vertical.low());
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
    int room = cells[0].length - left.length() - middle.length() - right.length();
    out.repeat(' ', margin + 2).append(left).repeat(' ', Math.max(1, room / 2)).append(middle);
    out.repeat(' ', Math.max(1, room - room / 2)).append(right);
    return out.append('\n').toString().replaceAll(" +\n", "\n");
  }
}
