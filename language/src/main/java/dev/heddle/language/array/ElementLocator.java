package dev.heddle.language.array;

import java.util.Comparator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds which element of a view, if any, lies at an offset of its storage. */
public final class ElementLocator {
  private final NdArray view;
  private final long lowest;
  private final boolean isEmpty;

  /** Those that move, with the longest stride first. */
  private final int[] axes;

  public ElementLocator(NdArray view) {
    this.view = view;
    lowest = view.lowest();
    isEmpty = view.size() == 0;
    axes =
        IntStream.range(0, view.rank())
            .filter(axis -> view.length(axis) > 1 && view.stride(axis) != 0)
            .boxed()
            .sorted(Comparator.comparingLong(axis -> -Math.abs(view.stride(axis))))
            .mapToInt(axis -> axis)
            .toArray();
  }

  public boolean contains(long offset) {
    return locate(offset, null);
  }

  /** Null if the view has no element there. */
  public long @Nullable [] position(long offset) {
    long[] position = new long[view.rank()];
    return locate(offset, position) ? position : null;
  }

  /** Each stride of a view spans all the smaller ones, so taking the most of each is exact. */
  private boolean locate(long offset, long @Nullable [] position) {
    long rest = offset - lowest;
    for (int axis : axes) {
      long stride = Math.abs(view.stride(axis));
      long last = view.length(axis) - 1;
      long steps = Math.clamp(rest / stride, 0, last);
      rest -= stride * steps;
      if (position != null) {
        position[axis] = view.stride(axis) > 0 ? steps : last - steps;
      }
    }
    return rest == 0 && !isEmpty;
  }
}
