package dev.heddle.language.array;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;

/** A nested Java array, or a {@code boolean[]}. No segment covers it, so it is used in a copy. */
final class NestedArrayStorage extends HeapStorage {
  private final Object array;
  private final ScalarType type;
  private final long[] shape;
  private final long rowBytes;
  private List<Object> rows = List.of();

  NestedArrayStorage(HostMemory hostMemory, Object array, ScalarType type, long[] shape) {
    super(hostMemory, null, Shapes.checkedSize(shape) * type.bytes());
    this.array = array;
    this.type = type;
    this.shape = shape;
    rowBytes = shape[shape.length - 1] * type.bytes();
  }

  Object array() {
    return array;
  }

  boolean hasShape(long[] other) {
    return Arrays.equals(shape, other);
  }

  /** Java may have replaced rows since the last use. */
  List<Object> findRows() {
    List<Object> found = JavaArrays.rows(array, shape);
    if (found == null) {
      throw reshaped();
    }
    rows = found;
    return found;
  }

  private HeddleError reshaped() {
    return HeddleError.value(
        "this nested Java array no longer has the shape " + Wording.tuple(shape));
  }

  @Override
  void open() {
    copy();
    include(0, bytes());
  }

  /** So that reading elements from Java, or between calls to Java, does not copy all each time. */
  @Override
  public long load(ScalarType as, long index) {
    if (as != type || hostMemory.isInUse()) {
      return super.load(as, index);
    }
    Object part = array;
    long[] position = Shapes.unravel(index, shape);
    for (int axis = 0; axis < shape.length; axis++) {
      if (part == null || Array.getLength(part) != shape[axis]) {
        throw reshaped();
      }
      part = Array.get(part, (int) position[axis]);
    }
    return switch (part) {
      case Boolean truth -> truth ? 1 : 0;
      case Character unit -> unit;
      case Float real -> ScalarType.encodeFloat(real);
      case Double real -> Double.doubleToRawLongBits(real);
      default -> ((Number) part).longValue();
    };
  }

  @Override
  void copyIn(MemorySegment target, long from) {
    assert from == 0 : "it is claimed whole when it is opened";
    long at = 0;
    for (Object row : rows) {
      if (row instanceof boolean[] truths) {
        for (int i = 0; i < truths.length; i++) {
          target.set(ValueLayout.JAVA_BOOLEAN, at + i, truths[i]);
        }
      } else {
        target.asSlice(at).copyFrom(JavaArrays.segment(row));
      }
      at += rowBytes;
    }
  }

  @Override
  void copyOut(MemorySegment written, long from) {
    for (long done = 0; done < written.byteSize(); ) {
      Object row = rows.get((int) ((from + done) / rowBytes));
      long start = (from + done) % rowBytes;
      long length = Math.min(rowBytes - start, written.byteSize() - done);
      if (row instanceof boolean[] truths) {
        for (int i = 0; i < length; i++) {
          truths[(int) start + i] = written.get(ValueLayout.JAVA_BOOLEAN, done + i);
        }
      } else {
        MemorySegment.copy(written, done, JavaArrays.segment(row), start, length);
      }
      done += length;
    }
  }
}
