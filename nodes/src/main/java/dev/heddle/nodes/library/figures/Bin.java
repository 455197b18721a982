package dev.heddle.nodes.library.figures;

import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.array.Cursor;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Slice;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.List;

/**
 * A block of an array's elements. The figures are of the finite ones, and NaN if there are none.
 */
record Bin(double least, double mean, double greatest, long notFinite) {
  /**
   * Cuts a matrix into at most as many rows and columns as it has. They come in row-major order.
   */
  static List<Bin> of(NdArray matrix, int rows, int columns) {
    List<Bin> bins = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      TruffleSafepoint.poll(null);
      for (int column = 0; column < columns; column++) {
        bins.add(of(part(part(matrix, 0, row, rows), 1, column, columns)));
      }
    }
    return bins;
  }

  static double[] means(List<Bin> bins) {
    return bins.stream().mapToDouble(Bin::mean).toArray();
  }

  private static NdArray part(NdArray array, int axis, int number, int parts) {
    long from = array.length(axis) * number / parts;
    return array.slice(axis, new Slice(from, array.length(axis) * (number + 1) / parts - from, 1));
  }

  private static Bin of(NdArray block) {
    double least = Double.POSITIVE_INFINITY;
    double greatest = Double.NEGATIVE_INFINITY;
    double mean = 0;
    long finite = 0;
    long size = block.size();
    Cursor cursor = new Cursor(block);
    for (long left = size; left > 0; left--) {
      double x =
          ScalarType.F64.decode(Conversions.convert(block.type(), ScalarType.F64, cursor.read()));
      if (Double.isFinite(x)) {
        least = Math.min(least, x);
        greatest = Math.max(greatest, x);
        finite++;
        // A sum could overflow.
        mean += x / (double) finite - mean / (double) finite;
      }
    }
    return finite == 0
        ? new Bin(Double.NaN, Double.NaN, Double.NaN, size)
        : new Bin(least, mean, greatest, size - finite);
  }
}
