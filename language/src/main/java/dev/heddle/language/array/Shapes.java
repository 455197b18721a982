package dev.heddle.language.array;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import java.util.Arrays;

/** The rules of shapes and indices, with the errors that every backend gives for them. */
public final class Shapes {
  public static final int MAX_RANK = 8;
  public static final long MAX_SIZE = Long.MAX_VALUE >> 4;

  private Shapes() {}

  /** The number of elements; refuses a shape that no array can have. */
  public static long checkedSize(long[] shape) {
    checkRank(shape.length);
    long bound = 1;
    for (long length : shape) {
      if (length < 0 || (length > 0 && bound > MAX_SIZE / length)) {
        throw impossible(shape);
      }
      bound *= Math.max(1, length);
    }
    return size(shape);
  }

  /** For a shape with a negative length, or of more than {@link #MAX_SIZE} elements. */
  public static HeddleError impossible(long[] shape) {
    return HeddleError.value(
        Arrays.stream(shape).anyMatch(length -> length < 0)
            ? "the shape " + Wording.tuple(shape) + " has a negative length"
            : "an array of shape " + Wording.tuple(shape) + " is too large");
  }

  public static void checkRank(int rank) {
    if (rank < 1 || rank > MAX_RANK) {
      throw HeddleError.type("an array has 1 to " + MAX_RANK + " dimensions, not " + rank);
    }
  }

  public static long size(long[] shape) {
    long size = 1;
    for (long length : shape) {
      size *= length;
    }
    return size;
  }

  /** In elements. */
  public static long[] rowMajorStrides(long[] shape) {
    long[] strides = new long[shape.length];
    long stride = 1;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      strides[axis] = stride;
      stride *= shape[axis];
    }
    return strides;
  }

  /** The position of element number {@code linear} in row-major order. */
  public static long[] unravel(long linear, long[] shape) {
    long[] position = new long[shape.length];
    long rest = linear;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      position[axis] = rest % shape[axis];
      rest /= shape[axis];
    }
    return position;
  }

  public static long[] broadcast(long[] a, long[] b) {
    long[] result = new long[Math.max(a.length, b.length)];
    for (int back = 1; back <= result.length; back++) {
      long x = back <= a.length ? a[a.length - back] : 1;
      long y = back <= b.length ? b[b.length - back] : 1;
      if (x != y && x != 1 && y != 1) {
        throw cannotBroadcast(a, b);
      }
      result[result.length - back] = x == 1 ? y : x;
    }
    return result;
  }

  /**
   * Whether {@code from} broadcasts to exactly {@code to}, once leading axes of length 1 are
   * dropped.
   */
  public static void checkAssignable(long[] from, long[] to) {
    for (int back = 1; back <= from.length; back++) {
      long length = from[from.length - back];
      if (length != 1 && (back > to.length || length != to[to.length - back])) {
        throw cannotAssign(from, to);
      }
    }
  }

  /** Resolves one length of -1 in the shape that {@code reshape} is given. */
  public static long[] reshaped(long[] from, long[] to) {
    long[] shape = to.clone();
    for (int axis = 0; axis < shape.length; axis++) {
      if (shape[axis] == -1) {
        shape[axis] = 1;
        shape[axis] = size(from) / Math.max(1, checkedSize(shape));
        break;
      }
    }
    if (checkedSize(shape) != size(from)) {
      throw HeddleError.value(
          "cannot reshape an array of shape " + Wording.tuple(from) + " to " + Wording.tuple(to));
    }
    return shape;
  }

  /** An {@code axis=} argument; a negative one counts from the last. */
  public static int axis(long axis, int rank) {
    if (axis < -rank || axis >= rank) {
      throw HeddleError.type("there is no axis " + axis + " in an array of rank " + rank);
    }
    return (int) (axis < 0 ? axis + rank : axis);
  }

  public static HeddleError cannotBroadcast(long[] a, long[] b) {
    return HeddleError.value(
        "the shapes "
            + Wording.tuple(a)
            + " and "
            + Wording.tuple(b)
            + " do not broadcast together");
  }

  public static HeddleError cannotAssign(long[] from, long[] to) {
    return HeddleError.value(
        "cannot write an array of shape "
            + Wording.tuple(from)
            + " into one of shape "
            + Wording.tuple(to));
  }

  /** {@code what} names the array; {@code index} is text because it may be a {@code u64}. */
  public static HeddleError outOfBounds(
      String index, boolean fromEnd, int axis, String what, long[] shape) {
    return HeddleError.value(
            "index "
                + index
                + " is out of bounds for axis "
                + axis
                + " of "
                + what
                + ", whose shape is "
                + Wording.tuple(shape))
        .withHint(
            index.startsWith("-") && !fromEnd
                ? "only an index written as a minus sign and digits counts from the end"
                : null);
  }

  public static HeddleError tooManyIndices(int count, String what, int rank) {
    return HeddleError.type(
        what + " has " + Wording.count(rank, "dimension") + ", but is given " + count + " indices");
  }
}
