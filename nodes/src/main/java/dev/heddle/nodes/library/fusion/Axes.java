package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import java.util.ArrayList;
import java.util.List;

/**
 * Some axes of arrays that share a shape, as few as their strides allow. Merging axes keeps the
 * order of the elements, and gives a kernel long rows.
 *
 * @param sources for each merged axis, the innermost of the original ones, which has its stride
 */
record Axes(List<Integer> sources, List<Long> lengths) {
  /** The axes from {@code from} up to {@code to}. Those of length 1 are dropped. */
  static Axes merged(long[] shape, int from, int to, List<NdArray> arrays) {
    List<Integer> sources = new ArrayList<>();
    List<Long> lengths = new ArrayList<>();
    for (int axis = from; axis < to; axis++) {
      if (shape[axis] != 1) {
        long length = shape[axis];
        if (!sources.isEmpty() && follows(arrays, sources.getLast(), axis)) {
          sources.removeLast();
          length *= lengths.removeLast();
        }
        sources.add(axis);
        lengths.add(length);
      }
    }
    return new Axes(sources, lengths);
  }

  private static boolean follows(List<NdArray> arrays, int outer, int inner) {
    for (NdArray array : arrays) {
      if (array.stride(outer) != array.stride(inner) * array.length(inner)) {
        return false;
      }
    }
    return true;
  }

  Axes then(Axes inner) {
    Axes both = new Axes(new ArrayList<>(sources), new ArrayList<>(lengths));
    both.sources.addAll(inner.sources);
    both.lengths.addAll(inner.lengths);
    return both;
  }

  int rank() {
    return sources.size();
  }

  /** How many axes come before the last. */
  int outerRank() {
    return Math.max(0, rank() - 1);
  }

  int innerRank() {
    return rank() - outerRank();
  }

  long size() {
    long size = 1;
    for (long length : lengths) {
      size *= length;
    }
    return size;
  }

  /** The length of the last axis. */
  long columns() {
    return lengths.isEmpty() ? 1 : lengths.getLast();
  }

  /**
   * How far apart neighbours on the last axis lie, summed over the arrays. There must be an axis.
   */
  long gaps(List<NdArray> arrays) {
    return arrays.stream().mapToLong(array -> Math.abs(array.stride(sources.getLast()))).sum();
  }

  long rows() {
    return size() / columns();
  }

  /** Without axes, that is one element, as a vector. */
  NdArray view(NdArray array) {
    long[] shape = new long[Math.max(1, rank())];
    long[] strides = new long[shape.length];
    shape[0] = 1;
    for (int axis = 0; axis < rank(); axis++) {
      shape[axis] = lengths.get(axis);
      strides[axis] = array.stride(sources.get(axis));
    }
    return array.view(array.offset(), shape, strides);
  }
}
