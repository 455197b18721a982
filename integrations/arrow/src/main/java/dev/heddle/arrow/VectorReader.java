package dev.heddle.arrow;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Finds the memory and the shape of one Arrow vector. */
final class VectorReader {
  private static final int MAX_RANK = 8;
  private static final short HALF_NAN = Float.floatToFloat16(Float.NaN);

  private final String name;
  private final int rows;
  private final HeldBuffers buffers;
  private final boolean isWritable;

  /** What {@code tables.hed} makes a column of: a segment, the bytes of booleans, or strings. */
  record Column(String type, long[] shape, Object data) {}

  /** A vector, or one within it, with the number of its values that belong to the table. */
  private record Level(FieldVector vector, int count) {}

  VectorReader(String name, int rows, HeldBuffers buffers, boolean isWritable) {
    this.name = name;
    this.rows = rows;
    this.buffers = buffers;
    this.isWritable = isWritable;
  }

  Column read(FieldVector vector) {
    List<Level> levels = new ArrayList<>(List.of(level(vector, rows)));
    List<Long> lengths = new ArrayList<>(List.of((long) rows));
    while (levels.getLast().vector instanceof FixedSizeListVector list) {
      lengths.add((long) list.getListSize());
      levels.add(level(list.getDataVector(), (long) levels.getLast().count * list.getListSize()));
    }
    long[] shape = lengths.stream().mapToLong(Long::longValue).toArray();
    if (shape.length > MAX_RANK) {
      throw refusal("has " + shape.length + " axes, and an array has at most " + MAX_RANK);
    }
    ArrowType stored = levels.getLast().vector.getField().getType();
    ElementType type = ElementType.of(stored);
    if (type == null && !(isText(stored) && shape.length == 1)) {
      throw refusal(
          "holds "
              + stored
              + ", and a table holds numbers, booleans, fixed-size lists of those, and strings; convert it, or leave it out");
    }
    if (type == null || !type.isFloat()) {
      levels.forEach(this::refuseNulls);
    }
    if (type == null) {
      return new Column("string", shape, strings((VariableWidthFieldVector) vector));
    }
    return new Column(
        type.toString(),
        shape,
        type == ElementType.BOOL ? booleans(levels.getLast()) : numbers(levels, type));
  }

  private Level level(FieldVector vector, long count) {
    if (vector.getField().getDictionary() != null) {
      throw refusal("is dictionary-encoded; decode it with Arrow's DictionaryEncoder");
    } else if (vector.getValueCount() < count) {
      throw refusal("has " + vector.getValueCount() + " values, but the root's rows need " + count);
    }
    return new Level(vector, (int) count);
  }

  private static boolean isText(ArrowType type) {
    return type instanceof ArrowType.Utf8
        || type instanceof ArrowType.LargeUtf8
        || type instanceof ArrowType.Utf8View;
  }

  private static IntStream nulls(Level level) {
    return level.vector.getNullCount() == 0
        ? IntStream.empty()
        : IntStream.range(0, level.count).filter(level.vector::isNull);
  }

  private void refuseNulls(Level level) {
    nulls(level)
        .findFirst()
        .ifPresent(index -> {
          throw refusal(
              "has a null in row "
                  + index / (level.count / rows)
                  + ", and only a column of floats may have one");
        });
  }

  private String[] strings(VariableWidthFieldVector vector) {
    String[] strings = new String[rows];
    Arrays.setAll(strings, row -> new String(vector.get(row), StandardCharsets.UTF_8));
    return strings;
  }

  private static byte[] booleans(Level level) {
    byte[] bytes = new byte[level.count];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) ((BitVector) level.vector).get(i);
    }
    return bytes;
  }

  private MemorySegment numbers(List<Level> levels, ElementType type) {
    Level values = levels.getLast();
    MemorySegment own =
        buffers.hold(values.vector.getDataBuffer()).asSlice(0, (long) values.count * type.bytes);
    if (own.address() % type.bytes == 0
        && levels.stream().allMatch(level -> nulls(level).findAny().isEmpty())) {
      return isWritable ? own : own.asReadOnly();
    }
    // What lies under a null may be another vector's value, so the NaN goes into a copy.
    MemorySegment copy = buffers.allocate(own.byteSize()).copyFrom(own);
    for (Level level : levels) {
      nulls(level).forEach(index -> fillWithNan(copy, type, index, values.count / level.count));
    }
    return copy.asReadOnly();
  }

  private static void fillWithNan(MemorySegment memory, ElementType type, long index, long width) {
    for (long i = index * width; i < (index + 1) * width; i++) {
      switch (type) {
        case F16 -> memory.setAtIndex(ValueLayout.JAVA_SHORT, i, HALF_NAN);
        case F32 -> memory.setAtIndex(ValueLayout.JAVA_FLOAT, i, Float.NaN);
        default -> memory.setAtIndex(ValueLayout.JAVA_DOUBLE, i, Double.NaN);
      }
    }
  }

  private IllegalArgumentException refusal(String reason) {
    return new IllegalArgumentException("the column `" + name + "` " + reason);
  }
}
