package dev.heddle.language.array;

import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;

/**
 * Chosen rows of an array as one dense array, for an interpreted element. It has no memory of its
 * own: each access goes to the array, so it stays right when other views write there.
 */
public final class GatheredRows extends Storage {
  private final NdArray array;
  private final long[] rows;
  private final long[] shape;

  private GatheredRows(NdArray array, long[] rows, long[] shape) {
    super(MemorySegment.NULL);
    this.array = array;
    this.rows = rows;
    this.shape = shape;
  }

  /** The rows must be in range. */
  public static NdArray rows(NdArray array, long[] rows) {
    long[] shape = array.shape();
    shape[0] = rows.length;
    return new NdArray(
        new GatheredRows(array, rows, shape),
        array.type(),
        0,
        shape,
        Shapes.rowMajorStrides(shape));
  }

  private long place(long index) {
    long[] position = Shapes.unravel(index, shape);
    position[0] = rows[(int) position[0]];
    long offset = array.offset();
    for (int axis = 0; axis < position.length; axis++) {
      offset += position[axis] * array.stride(axis);
    }
    return offset;
  }

  /** Whether either view is gathered, from memory that the other may reach. */
  static boolean mayOverlap(NdArray a, NdArray b) {
    return a.storage() instanceof GatheredRows first
        ? first.array.mayOverlap(b)
        : b.storage() instanceof GatheredRows second && second.array.mayOverlap(a);
  }

  @Override
  public long load(ScalarType type, long index) {
    return array.load(place(index));
  }

  @Override
  public void store(ScalarType type, long index, long bits) {
    array.store(place(index), bits);
  }

  @Override
  long[] loadRun(ScalarType type, long first, int count) {
    return LongStream.range(first, first + count).map(index -> load(type, index)).toArray();
  }

  @Override
  void storeRun(ScalarType type, long first, long[] values) {
    for (int i = 0; i < values.length; i++) {
      store(type, first + i, values[i]);
    }
  }

  @Override
  public void claim(long from, long to, boolean writes) {
    throw new IllegalStateException("gathered rows have no memory of their own");
  }
}
