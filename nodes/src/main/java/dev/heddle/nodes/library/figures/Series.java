package dev.heddle.nodes.library.figures;

import com.oracle.truffle.api.TruffleSafepoint;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One set of points. Bars have their edges in {@code x}, which is one longer than {@code y}. */
@SuppressWarnings("ArrayRecordComponent") // Nothing changes or compares them.
record Series(Style style, @Nullable String label, double[] x, double[] y) {
  /** How the points are drawn. */
  enum Style {
    LINE,
    POINTS,
    BARS
  }

  private static final int BETWEEN_POLLS = 1 << 14;

  /** Bars as the line around them, which rests on {@code base}. */
  Series outline(double base) {
    double[] across = new double[2 * x.length];
    double[] up = new double[across.length];
    Arrays.setAll(across, k -> x[k / 2]);
    Arrays.setAll(up, k -> k == 0 || k == up.length - 1 ? base : Math.max(base, y[(k - 1) / 2]));
    return new Series(Style.LINE, label, across, up);
  }

  /** A point that a scale cannot show leaves a gap. */
  void draw(Surface surface, Scale horizontal, Scale vertical) {
    int lastColumn = -1;
    int lastRow = -1;
    for (int k = 0; k < y.length; k++) {
      if (k % BETWEEN_POLLS == 0) {
        TruffleSafepoint.poll(null);
      }
      if (!horizontal.shows(x[k]) || !(vertical.shows(y[k]) || style == Style.BARS)) {
        lastColumn = -1;
        continue;
      }
      int column = horizontal.step(x[k], surface.width());
      int row = vertical.shows(y[k]) ? vertical.step(y[k], surface.height()) : 0;
      if (style == Style.BARS) {
        for (int end = horizontal.step(x[k + 1], surface.width());
            column <= end && y[k] > 0;
            column++) {
          surface.line(column, 0, column, row);
        }
      } else if (style == Style.LINE && lastColumn >= 0) {
        surface.line(lastColumn, lastRow, column, row);
      } else {
        surface.dot(column, row);
      }
      lastColumn = column;
      lastRow = row;
    }
  }
}
