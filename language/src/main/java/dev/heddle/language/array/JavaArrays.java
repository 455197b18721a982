package dev.heddle.language.array;

import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The types, shapes and memory of Java's primitive arrays, nested or not. */
public final class JavaArrays {
  private static final Map<Class<?>, ScalarType> TYPES =
      Map.of(
          boolean.class,
          ScalarType.BOOL,
          byte.class,
          ScalarType.I8,
          short.class,
          ScalarType.I16,
          char.class,
          ScalarType.U16,
          int.class,
          ScalarType.I32,
          long.class,
          ScalarType.I64,
          float.class,
          ScalarType.F32,
          double.class,
          ScalarType.F64);

  private JavaArrays() {}

  /** Null for anything but an array of primitives. */
  public static @Nullable ScalarType elementType(Object value) {
    Class<?> type = value.getClass();
    while (type.isArray()) {
      type = type.componentType();
    }
    return TYPES.get(type);
  }

  /** The shape that its first rows have. */
  static long[] shape(Object array) {
    LongStream.Builder shape = LongStream.builder();
    Object part = array;
    for (Class<?> type = array.getClass(); type.isArray(); type = type.componentType()) {
      shape.add(part == null ? 0 : Array.getLength(part));
      part = part instanceof Object[] parts && parts.length > 0 ? parts[0] : null;
    }
    return shape.build().toArray();
  }

  /** The innermost arrays, in order; null unless it has this shape. */
  static @Nullable List<Object> rows(Object array, long[] shape) {
    List<Object> rows = new ArrayList<>();
    return collect(array, shape, 0, rows) ? rows : null;
  }

  private static boolean collect(@Nullable Object part, long[] shape, int axis, List<Object> rows) {
    if (part == null || Array.getLength(part) != shape[axis]) {
      return false;
    }
    return part instanceof Object[] parts
        ? Arrays.stream(parts).allMatch(inner -> collect(inner, shape, axis + 1, rows))
        : rows.add(part);
  }

  static MemorySegment segment(Object row) {
    return switch (row) {
      case byte[] values -> MemorySegment.ofArray(values);
      case short[] values -> MemorySegment.ofArray(values);
      case char[] values -> MemorySegment.ofArray(values);
      case int[] values -> MemorySegment.ofArray(values);
      case long[] values -> MemorySegment.ofArray(values);
      case float[] values -> MemorySegment.ofArray(values);
      default -> MemorySegment.ofArray((double[]) row);
    };
  }
}
