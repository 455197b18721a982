package dev.heddle.language.array;

import dev.heddle.language.scalar.ScalarType;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A strided view of storage. Offsets and strides count elements. A view of rank 0 is one element;
 * programs never hold one.
 */
public final class NdArray {
  public static final int NEW_AXIS = -1;

  private final Storage storage;
  private final ScalarType type;
  private final long offset;
  private final long[] shape;
  private final long[] strides;

  NdArray(Storage storage, ScalarType type, long offset, long[] shape, long[] strides) {
    this.storage = storage;
    this.type = type;
    this.offset = offset;
    this.shape = shape;
    this.strides = strides;
  }

  public static NdArray zeros(ScalarType type, long... shape) {
    return create(type, shape, true);
  }

  /** For a result of which every element is about to be written. */
  public static NdArray unfilled(ScalarType type, long... shape) {
    return create(type, shape, false);
  }

  /** A small array that Heddle keeps for itself, and that no context's limit counts. */
  public static NdArray uncounted(ScalarType type, long... shape) {
    return new NdArray(
        Storage.uncounted(Shapes.size(shape) * type.bytes()),
        type,
        0,
        shape.clone(),
        Shapes.rowMajorStrides(shape));
  }

  private static NdArray create(ScalarType type, long[] shape, boolean zeroed) {
    long size = shape.length == 0 ? 1 : Shapes.checkedSize(shape);
    return new NdArray(
        Storage.counted(size * type.bytes(), zeroed),
        type,
        0,
        shape.clone(),
        Shapes.rowMajorStrides(shape));
  }

  /** For an array that a cache keeps; see {@link Storage#pin}. */
  public NdArray pinned() {
    storage.pin();
    return this;
  }

  /** A view that native code has made. It keeps the two arrays it is given. */
  public static NdArray of(
      Storage storage, ScalarType type, long offset, long[] shape, long[] strides) {
    return new NdArray(storage, type, offset, shape, strides);
  }

  /** Another view of the same storage. It keeps the two arrays it is given. */
  public NdArray view(long viewOffset, long[] viewShape, long[] viewStrides) {
    return new NdArray(storage, type, viewOffset, viewShape, viewStrides);
  }

  /** The same view of a storage that is laid out alike. */
  public NdArray over(Storage other) {
    return new NdArray(other, type, offset, shape, strides);
  }

  /** Its type, lengths and strides, without its memory. */
  public Layout layout() {
    return new Layout(type, shape, strides, storage instanceof HostStorage);
  }

  /** Equal for arrays of one type, shape and strides. */
  public long layoutHash() {
    long hash = type.ordinal();
    for (int axis = 0; axis < shape.length; axis++) {
      hash = (hash * 31 + shape[axis]) * 31 + strides[axis];
    }
    return hash;
  }

  /** All of an array that compiled code may depend on. */
  public static final class Layout {
    private final ScalarType type;
    private final long[] shape;
    private final long[] strides;

    private final boolean isJavas;

    private Layout(ScalarType type, long[] shape, long[] strides, boolean isJavas) {
      this.isJavas = isJavas;
      this.type = type;
      this.shape = shape;
      this.strides = strides;
    }

    /**
     * Whether the array has this layout, in the same owner's memory, and {@link NdArray#isInPlace}.
     */
    public boolean admits(NdArray array) {
      boolean same = array.type == type && array.shape.length == shape.length;
      for (int axis = 0; same && axis < shape.length; axis++) {
        same = array.shape[axis] == shape[axis] && array.strides[axis] == strides[axis];
      }
      return same && array.isInPlace() && array.storage instanceof HostStorage == isJavas;
    }
  }

  /** Whether its elements follow each other in memory, in row-major order. */
  public boolean isContiguous() {
    long stride = 1;
    for (int axis = rank() - 1; axis >= 0; axis--) {
      if (shape[axis] > 1 && strides[axis] != stride) {
        return size() == 0;
      }
      stride *= shape[axis];
    }
    return true;
  }

  /** The memory that all views of this array share. */
  public Storage storage() {
    return storage;
  }

  public ScalarType type() {
    return type;
  }

  public int rank() {
    return shape.length;
  }

  public long length(int axis) {
    return shape[axis];
  }

  public long stride(int axis) {
    return strides[axis];
  }

  public long offset() {
    return offset;
  }

  public long[] shape() {
    return shape.clone();
  }

  public long size() {
    return Shapes.size(shape);
  }

  /** The native address of the first element, for one launch, while this array is reachable. */
  public long address(boolean writes) {
    if (storage.isLocal()) {
      return storage.claimLocal(writes) + offset * type.bytes();
    }
    storage.claim(firstByte(), endByte(), writes);
    return storage.address() + offset * type.bytes();
  }

  public long load(long at) {
    return storage.load(type, at);
  }

  public void store(long at, long bits) {
    storage.store(type, at, bits);
  }

  /** Elements that follow each other in memory, much faster than one by one. No watcher is told. */
  public long[] loadRun(long at, int count) {
    return storage.loadRun(type, at, count);
  }

  public void storeRun(long at, long[] values) {
    storage.storeRun(type, at, values);
  }

  /** The view without {@code axis}, at one position on it. */
  public NdArray select(int axis, long position) {
    return view(offset + position * strides[axis], without(shape, axis), without(strides, axis));
  }

  public static long[] without(long[] values, int index) {
    long[] rest = Arrays.copyOf(values, values.length - 1);
    System.arraycopy(values, index + 1, rest, index, rest.length - index);
    return rest;
  }

  public NdArray slice(int axis, Slice slice) {
    NdArray result =
        view(
            offset + (slice.length() == 0 ? 0 : slice.start() * strides[axis]),
            shape.clone(),
            strides.clone());
    result.shape[axis] = slice.length();
    result.strides[axis] *= slice.length() > 1 ? slice.step() : 1;
    return result;
  }

  /** With one more axis, of length 1. */
  public NdArray withNewAxis(int place) {
    return arranged(orderWithNewAxis(rank(), place));
  }

  public static int[] orderWithNewAxis(int rank, int place) {
    return IntStream.rangeClosed(0, rank)
        .map(axis -> axis == place ? NEW_AXIS : axis < place ? axis : axis - 1)
        .toArray();
  }

  /** Axis k of the result is axis {@code order[k]}, or a {@link #NEW_AXIS} of length 1. */
  public NdArray arranged(int[] order) {
    Shapes.checkRank(order.length);
    return view(
        offset,
        IntStream.of(order).mapToLong(axis -> axis == NEW_AXIS ? 1 : shape[axis]).toArray(),
        IntStream.of(order).mapToLong(axis -> axis == NEW_AXIS ? 1 : strides[axis]).toArray());
  }

  public NdArray transposed() {
    NdArray result = view(offset, shape.clone(), strides.clone());
    for (int axis = 0; axis < rank(); axis++) {
      result.shape[axis] = shape[rank() - 1 - axis];
      result.strides[axis] = strides[rank() - 1 - axis];
    }
    return result;
  }

  /** The other axes keep their order. */
  public NdArray withAxisLast(int axis) {
    NdArray result =
        view(
            offset,
            Arrays.copyOf(without(shape, axis), rank()),
            Arrays.copyOf(without(strides, axis), rank()));
    result.shape[rank() - 1] = shape[axis];
    result.strides[rank() - 1] = strides[axis];
    return result;
  }

  /** Whether the two have the same element at every position. */
  public boolean isSameView(NdArray other) {
    boolean same =
        storage == other.storage
            && type == other.type
            && offset == other.offset
            && Arrays.equals(shape, other.shape);
    for (int axis = 0; same && axis < rank(); axis++) {
      same = shape[axis] == 1 || strides[axis] == other.strides[axis];
    }
    return same;
  }

  /** Repeats elements to fill {@code target}. Leading axes of length 1 may be dropped. */
  public NdArray broadcastTo(long[] target) {
    long[] repeated = new long[target.length];
    Shapes.checkAssignable(shape, target);
    for (int back = 1; back <= rank(); back++) {
      if (shape[rank() - back] != 1) {
        repeated[target.length - back] = strides[rank() - back];
      }
    }
    return view(offset, target.clone(), repeated);
  }

  /** Whether it is what {@link #broadcastTo} would give. */
  public boolean isBroadcastTo(long[] target) {
    boolean same = target.length == shape.length;
    for (int axis = 0; same && axis < shape.length; axis++) {
      same = shape[axis] == target[axis] && (shape[axis] != 1 || strides[axis] == 0);
    }
    return same;
  }

  /** A view of the same elements in another shape, or null if no strides can give one. */
  public @Nullable NdArray reshaped(long... target) {
    long[] result = Shapes.rowMajorStrides(target);
    int axis = rank() - 1;
    long run = 1;
    long stride = 1;
    // From the last axis on, each new length is cut from a run of evenly spaced elements.
    for (int next = target.length - 1; next >= 0 && size() > 0; next--) {
      while (run % target[next] != 0) {
        if (run == 1) {
          stride = strides[axis];
        } else if (shape[axis] != 1 && strides[axis] != stride * run) {
          return null;
        }
        run *= shape[axis--];
      }
      result[next] = stride;
      stride *= target[next];
      run /= target[next];
    }
    return view(offset, target.clone(), result);
  }

  /** Whether it has one element at several positions, as a broadcast view does. */
  public boolean repeats() {
    for (int axis = 0; axis < rank(); axis++) {
      if (strides[axis] == 0 && shape[axis] > 1) {
        return true;
      }
    }
    return false;
  }

  /** The lowest offset of any element. */
  public long lowest() {
    return reach(-1);
  }

  /** The highest offset of any element. */
  public long highest() {
    return reach(1);
  }

  /** The number of elements from the lowest to the highest. */
  public long span() {
    return size() == 0 ? 0 : highest() - lowest() + 1;
  }

  /** Where its elements start in the storage. */
  public long firstByte() {
    return size() == 0 ? 0 : lowest() * type.bytes();
  }

  public long endByte() {
    return firstByte() + span() * type.bytes();
  }

  /** How much of it is newer on a device. */
  public long bytesOnDevice() {
    DeviceReplica replica = storage.replica();
    return replica == null ? 0 : replica.newerBytes(firstByte(), endByte());
  }

  private long reach(int direction) {
    long end = offset;
    for (int axis = 0; axis < rank(); axis++) {
      end += Long.signum(strides[axis]) == direction ? strides[axis] * (shape[axis] - 1) : 0;
    }
    return end;
  }

  /** False only if the two share no element. */
  public boolean mayOverlap(NdArray other) {
    if (GatheredRows.mayOverlap(this, other)) {
      return true;
    }
    return storage == other.storage
        ? size() > 0
            && other.size() > 0
            && firstByte() < other.endByte()
            && other.firstByte() < endByte()
        : HostMemory.mayOverlap(this, other);
  }

  /**
   * Whether the two share an element. Views whose strides cannot settle it take a walk. Views of
   * Java's memory through different buffers or widths count as sharing if their spans do.
   */
  public boolean overlaps(NdArray other) {
    if (storage != other.storage || type.bytes() != other.type.bytes() || !mayOverlap(other)) {
      return mayOverlap(other);
    }
    long period = other.commonStride(commonStride(0));
    if (period > 1 && (offset() - other.offset()) % period != 0) {
      return false;
    }
    NdArray smaller = size() <= other.size() ? this : other;
    ElementLocator larger = new ElementLocator(size() <= other.size() ? other : this);
    Cursor cursor = new Cursor(smaller);
    for (long left = smaller.size(); left > 0; left--) {
      if (larger.contains(cursor.next())) {
        return true;
      }
    }
    return false;
  }

  /** The greatest common divisor of {@code start} and the strides that count. */
  private long commonStride(long start) {
    BigInteger divisor = BigInteger.valueOf(start);
    for (int axis = 0; axis < rank(); axis++) {
      divisor = length(axis) > 1 ? divisor.gcd(BigInteger.valueOf(stride(axis))) : divisor;
    }
    return divisor.longValue();
  }

  /**
   * Whether its memory is local, or is Java's off the heap with no watcher and no copy on a device.
   */
  public boolean isInPlace() {
    return storage.isLocal()
        || (storage instanceof SegmentStorage && !storage.isWatched() && storage.replica() == null);
  }
}
