package dev.heddle.spark;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.heddle.spark.ColumnType.Element;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;

/** One column of a batch. */
final class InputColumn {
  private final String name;
  private final ColumnType type;
  private final Element element;
  private final int ordinal;
  private final IntFunction<String> places;

  /** Of the arrays in a row, and the elements that they have in all. */
  private final int[] lengths;

  private long width = 1;
  private MemorySegment memory = MemorySegment.NULL;
  private String[] strings = {};

  /** What {@code batches.hed} makes a column of. The data is a segment, or strings. */
  record Contents(String name, String dtype, long[] shape, Object data) {}

  /** {@code places} names a row of the batch for an error. */
  InputColumn(StructField field, int ordinal, IntFunction<String> places) {
    name = field.name();
    type = ColumnType.of(field.dataType());
    element = type.element();
    this.ordinal = ordinal;
    this.places = places;
    lengths = new int[type.rank() - 1];
  }

  /** Whether it has one number or boolean in a row, and so can be copied a column at a time. */
  boolean isFlat() {
    return type.rank() == 1 && element != Element.STRING;
  }

  /** Whether Heddle uses its memory in place. */
  boolean isViewed() {
    return element != Element.BOOL && element != Element.STRING;
  }

  /** Fixes the lengths of its arrays as this row's, and gives the bytes that a row takes. */
  long measure(InternalRow first) {
    if (type.isVector()) {
      lengths[0] = vectorLength(vector(first, 0));
    } else if (lengths.length > 0) {
      ArrayData array = array(first, ordinal, 0);
      lengths[0] = array.numElements();
      for (int axis = 1; axis < lengths.length && array.numElements() > 0; axis++) {
        array = array(array, 0, 0);
        lengths[axis] = array.numElements();
      }
    }
    width = IntStream.of(lengths).asLongStream().reduce(1, Math::multiplyExact);
    return width * element.bytes;
  }

  void allocate(Arena arena, int rows) {
    if (element == Element.STRING) {
      strings = new String[rows];
    } else {
      memory = arena.allocate(rows * width * element.bytes, 64);
    }
  }

  /** Gives the bytes of the text that it took. */
  int put(InternalRow source, int row) {
    if (element == Element.STRING) {
      requireValue(source, ordinal, row);
      UTF8String text = source.getUTF8String(ordinal);
      strings[row] = text.toString();
      return text.numBytes();
    } else if (lengths.length == 0) {
      putElement(source, ordinal, row, row);
    } else if (type.isVector()) {
      putVector(vector(source, row), row);
    } else {
      putArray(array(source, ordinal, row), 0, row, row);
    }
    return 0;
  }

  /** {@code number} counts the arrays of this axis in the batch. */
  private void putArray(ArrayData array, int axis, long number, int row) {
    int length = lengths[axis];
    requireLength(array.numElements(), length, row);
    for (int i = 0; i < length; i++) {
      if (axis == lengths.length - 1) {
        putElement(array, i, number * length + i, row);
      } else {
        putArray(array(array, i, row), axis + 1, number * length + i, row);
      }
    }
  }

  private void putVector(InternalRow vector, int row) {
    requireLength(vectorLength(vector), lengths[0], row);
    ArrayData values = vector.getArray(ColumnType.VECTOR_VALUES);
    if (isDense(vector)) {
      putArray(values, 0, row, row);
      return;
    }
    MemorySegment own =
        memory.asSlice(row * width * Double.BYTES, width * Double.BYTES).fill((byte) 0);
    ArrayData indices = vector.getArray(ColumnType.VECTOR_INDICES);
    for (int i = 0; i < indices.numElements(); i++) {
      own.setAtIndex(JAVA_DOUBLE, indices.getInt(i), values.getDouble(i));
    }
  }

  private void putElement(SpecializedGetters source, int i, long at, int row) {
    if (source.isNullAt(i)) {
      putNull(at, row);
      return;
    }
    switch (element) {
      case BOOL -> memory.setAtIndex(JAVA_BYTE, at, (byte) (source.getBoolean(i) ? 1 : 0));
      case I8 -> memory.setAtIndex(JAVA_BYTE, at, source.getByte(i));
      case I16 -> memory.setAtIndex(JAVA_SHORT, at, source.getShort(i));
      case I32 -> memory.setAtIndex(JAVA_INT, at, source.getInt(i));
      case I64 -> memory.setAtIndex(JAVA_LONG, at, source.getLong(i));
      case F32 -> memory.setAtIndex(JAVA_FLOAT, at, source.getFloat(i));
      case F64 -> memory.setAtIndex(JAVA_DOUBLE, at, source.getDouble(i));
      case STRING -> throw new IllegalStateException("strings are not in memory");
    }
  }

  /**
   * For a flat column: takes {@code count} rows of the source, starting at {@code from}, as its own
   * from {@code row} on.
   */
  void putAll(ColumnarBatch source, int from, int row, int count) {
    ColumnVector vector = source.column(ordinal);
    if (vector.hasNull() || element == Element.BOOL) {

      for (int i = 0; i < count; i++) {
        putElement(source.getRow(from + i), ordinal, row + i, row + i);
      }
      return;
    }
    MemorySegment own = memory.asSlice((long) row * element.bytes, (long) count * element.bytes);
    // A loop for each type, so that the JIT sees through it.
    switch (element) {
      case I8 -> {
        for (int i = 0; i < count; i++) {
          own.setAtIndex(JAVA_BYTE, i, vector.getByte(from + i));
        }
      }
      case I16 -> {
        for (int i = 0; i < count; i++) {
          own.setAtIndex(JAVA_SHORT, i, vector.getShort(from + i));
        }
      }
      case I32 -> {
        for (int i = 0; i < count; i++) {
          own.setAtIndex(JAVA_INT, i, vector.getInt(from + i));
        }
      }
      case I64 -> {
        for (int i = 0; i < count; i++) {
          own.setAtIndex(JAVA_LONG, i, vector.getLong(from + i));
        }
      }
      case F32 -> {
        for (int i = 0; i < count; i++) {
          own.setAtIndex(JAVA_FLOAT, i, vector.getFloat(from + i));
        }
      }
      case F64 -> {
        for (int i = 0; i < count; i++) {
          own.setAtIndex(JAVA_DOUBLE, i, vector.getDouble(from + i));
        }
      }
      case BOOL, STRING -> throw new IllegalStateException("these are taken by row");
    }
  }

  private void putNull(long at, int row) {
    switch (element) {
      case F32 -> memory.setAtIndex(JAVA_FLOAT, at, Float.NaN);
      case F64 -> memory.setAtIndex(JAVA_DOUBLE, at, Double.NaN);
      default -> throw nullIn(row);
    }
  }

  private ArrayData array(SpecializedGetters source, int i, int row) {
    requireValue(source, i, row);
    return source.getArray(i);
  }

  private InternalRow vector(InternalRow source, int row) {
    requireValue(source, ordinal, row);
    return source.getStruct(ordinal, ColumnType.VECTOR_FIELDS);
  }

  private static boolean isDense(InternalRow vector) {
    return vector.getByte(ColumnType.VECTOR_FORM) == ColumnType.DENSE;
  }

  private static int vectorLength(InternalRow vector) {
    return isDense(vector)
        ? vector.getArray(ColumnType.VECTOR_VALUES).numElements()
        : vector.getInt(ColumnType.VECTOR_SIZE);
  }

  private void requireValue(SpecializedGetters source, int i, int row) {
    if (source.isNullAt(i)) {
      throw nullIn(row);
    }
  }

  private IllegalArgumentException nullIn(int row) {
    return new IllegalArgumentException(
        "the column `"
            + name
            + "` has a null in "
            + places.apply(row)
            + ", and only a float may be null; fill or drop the nulls first, with `na()`");
  }

  private void requireLength(int found, int wanted, int row) {
    if (found != wanted) {
      throw new IllegalArgumentException(
          "the column `"
              + name
              + "` has "
              + found
              + " elements in "
              + places.apply(row)
              + ", but "
              + wanted
              + " before; its arrays must have one length");
    }
  }

  Contents contents(int rows) {
    return new Contents(
        name,
        element.dtype(),
        IntStream.concat(IntStream.of(rows), IntStream.of(lengths)).asLongStream().toArray(),
        element == Element.STRING
            ? Arrays.copyOf(strings, rows)
            : memory.asSlice(0, rows * width * element.bytes));
  }
}
