package dev.heddle.nodes.boundary.tools;

import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.array.Cursor;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Slice;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Shrinks an array of any size to the few numbers that a plot of it needs. */
final class PlotBins {
  private PlotBins() {}

  /** The type's name, then the lengths. */
  static TupleValue layout(Object value) {
    NdArray array = plottable(value);
    return new TupleValue(
        Stream.concat(Stream.of(array.type().toString()), Arrays.stream(array.shape()).boxed())
            .toArray());
  }

  /**
   * For each bin, in row-major order: the least, the mean and the greatest of its finite elements,
   * which are NaN if it has none, and how many are not finite. A vector is one row.
   */
  static TupleValue of(Object value, int rows, int columns) {
    NdArray array = plottable(value);
    NdArray grid = array.rank() == 2 ? array : array.broadcastTo(new long[] {1, array.size()});
    if (rows < 1 || rows > grid.length(0) || columns < 1 || columns > grid.length(1)) {
      throw HeddleError.value("every bin needs an element");
    }
    List<Double> numbers = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < columns; column++) {
        numbers.addAll(summary(part(part(grid, 0, row, rows), 1, column, columns)));
      }
    }
    return new TupleValue(numbers.toArray());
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

  private static NdArray part(NdArray array, int axis, int number, int parts) {
    long from = array.length(axis) * number / parts;
    return array.slice(axis, new Slice(from, array.length(axis) * (number + 1) / parts - from, 1));
  }

  private static List<Double> summary(NdArray bin) {
    double least = Double.POSITIVE_INFINITY;
    double greatest = Double.NEGATIVE_INFINITY;
    double mean = 0;
    long finite = 0;
    long size = bin.size();
    Cursor cursor = new Cursor(bin);
    TruffleSafepoint.poll(null);
    for (long left = size; left > 0; left--) {
      double x =
          ScalarType.F64.decode(Conversions.convert(bin.type(), ScalarType.F64, cursor.read()));
      if (Double.isFinite(x)) {
        least = Math.min(least, x);
        greatest = Math.max(greatest, x);
        finite++;
        // A sum could overflow.
        mean += x / (double) finite - mean / (double) finite;
      }
    }
    return finite == 0
        ? List.of(Double.NaN, Double.NaN, Double.NaN, (double) size)
        : List.of(least, mean, greatest, (double) (size - finite));
  }
}
