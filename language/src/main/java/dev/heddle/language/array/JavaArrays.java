package dev.heddle.language.array;

import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The types, shapes and memory of Java's primitive arrays, nested or not. */
public final class JavaArrays {
  public static final int LONGEST = Integer.MAX_VALUE - 8;

  public static final Map<Class<?>, ScalarType> TYPES =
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
    return elementTypeOf(value.getClass());
  }

  /** Of a primitive type, or of an array of one. */
  public static @Nullable ScalarType elementTypeOf(Class<?> outer) {
    Class<?> type = outer;
    while (type.isArray()) {
      type = type.componentType();
    }
    return TYPES.get(type);
  }

  public static int rankOf(Class<?> type) {
    return type.isArray() ? 1 + rankOf(type.componentType()) : 0;
  }

  /**
   * A new Java array of this class, with the elements of a contiguous array of its type and rank.
   */
  public static Object copyOf(NdArray array, Class<?> type) {
    Object copy = Array.newInstance(type.componentType(), (int) array.length(0));
    if (copy instanceof Object[] parts) {
      Arrays.setAll(parts, i -> copyOf(array.select(0, i), type.componentType()));
    } else {
      array
          .storage()
          .access(
              array.firstByte(),
              array.endByte(),
              false,
              memory -> {
                if (copy instanceof boolean[] truths) {
                  for (int i = 0; i < truths.length; i++) {
                    truths[i] = memory.get(ValueLayout.JAVA_BOOLEAN, i);
                  }
                } else {
                  segment(copy).copyFrom(memory);
                }
              });
    }
    return copy;
  }

  /** The shape that its first rows have. */
  static long[] shape(Object array) {
    long[] shape = new long[rankOf(array.getClass())];
    Object part = array;
    for (int axis = 0; axis < shape.length; axis++) {
      shape[axis] = part == null ? 0 : Array.getLength(part);
      part = part instanceof Object[] parts && parts.length > 0 ? parts[0] : null;
    }
    return shape;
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
