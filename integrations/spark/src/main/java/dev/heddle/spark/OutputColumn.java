package dev.heddle.spark;

import dev.heddle.spark.ColumnType.Element;
import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.util.stream.LongStream;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.graalvm.polyglot.proxy.ProxyExecutable;

/** One column of a function's results, in a vector of Spark's that each batch uses again. */
final class OutputColumn {
  private static final int MOST_ELEMENTS = Integer.MAX_VALUE - 16;

  private final ColumnType type;
  private final WritableColumnVector vector;
  private final Slot slot;

  /** Heddle stores the elements in this array, since the vector does not give its own away. */
  private Object elements = new byte[0];

  private long[] shape = {};

  /**
   * What {@code batches.hed} needs to store a column.
   *
   * @param take is given a tuple of strings; or the column's shape, and then gives an array with
   *     room for it
   */
  record Slot(
      String name, String type, String dtype, int rank, boolean isInteger, ProxyExecutable take) {}

  OutputColumn(StructField field) {
    type = ColumnType.of(field.dataType());
    vector =
        new OnHeapColumnVector(
            1,
            field.dataType() instanceof UserDefinedType<?> own ? own.sqlType() : field.dataType());
    Element element = type.element();
    slot =
        new Slot(
            field.name(),
            type.isVector() ? "VECTOR" : field.dataType().sql(),
            element.dtype(),
            type.rank(),
            element.isInteger(),
            given ->
                element == Element.STRING
                    ? keep(given[0].as(String[].class))
                    : reserve(given[0].as(long[].class)));
  }

  Slot slot() {
    return slot;
  }

  private Object keep(String[] strings) {
    elements = strings;
    shape = new long[] {strings.length};
    return true;
  }

  private Object reserve(long[] wanted) {
    if (LongStream.of(wanted).reduce(1, (a, b) -> a * Math.max(b, 1)) > MOST_ELEMENTS) {
      throw new IllegalArgumentException("it has more elements than Spark takes at once");
    }
    shape = wanted;
    int count = (int) LongStream.of(wanted).reduce(1, (a, b) -> a * b);
    if (Array.getLength(elements) < count || Array.getLength(elements) == 0) {
      elements =
          switch (type.element()) {
            case BOOL, I8, STRING -> new byte[count];
            case I16 -> new short[count];
            case I32 -> new int[count];
            case I64 -> new long[count];
            case F32 -> new float[count];
            case F64 -> new double[count];
          };
    }
    return elements;
  }

  /** What Heddle has stored, as a vector of so many rows. */
  ColumnVector finish(int rows) {
    vector.reset();
    if (rows > 0) {
      put(type.isVector() ? denseValues(rows) : vector, 0, rows);
    }
    return vector;
  }

  private WritableColumnVector denseValues(int rows) {
    vector.reserve(rows);
    for (int field = 0; field < ColumnType.VECTOR_FIELDS; field++) {
      vector.getChild(field).reserve(rows);
    }
    vector.getChild(ColumnType.VECTOR_FORM).putBytes(0, rows, ColumnType.DENSE);
    vector.getChild(ColumnType.VECTOR_SIZE).putNulls(0, rows);
    vector.getChild(ColumnType.VECTOR_INDICES).putNulls(0, rows);
    return vector.getChild(ColumnType.VECTOR_VALUES);
  }

  private void put(WritableColumnVector target, int axis, int count) {
    target.reserve(count);
    if (axis < shape.length - 1) {
      int length = (int) shape[axis + 1];
      for (int i = 0; i < count; i++) {
        target.putArray(i, i * length, length);
      }
      put(target.arrayData(), axis + 1, count * length);
      return;
    }
    switch (elements) {
      case byte[] values -> target.putBytes(0, count, values, 0);
      case short[] values -> target.putShorts(0, count, values, 0);
      case int[] values -> target.putInts(0, count, values, 0);
      case long[] values -> target.putLongs(0, count, values, 0);
      case float[] values -> target.putFloats(0, count, values, 0);
      case double[] values -> target.putDoubles(0, count, values, 0);
      default -> {
        String[] strings = (String[]) elements;
        for (int row = 0; row < count; row++) {
          target.putByteArray(row, strings[row].getBytes(StandardCharsets.UTF_8));
        }
      }
    }
  }
}
