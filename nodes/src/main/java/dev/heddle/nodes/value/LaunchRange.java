package dev.heddle.nodes.value;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.names.Misuse;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The indices that a launch covers. */
public record LaunchRange(long[] starts, long[] extents) {
  private static final int MAX_GROUP_RANK = 3;
  private static final int MAX_GROUP_ITEMS = 1024;

  /** Each subscript has three values: low or index, high, and step. */
  public static final int PARTS = 3;

  /** {@code kernel[extents]}, each a count. */
  public static KernelValue over(KernelValue kernel, Object[] extents) {
    @Nullable Object[] values = new Object[PARTS * extents.length];
    for (int d = 0; d < extents.length; d++) {
      values[PARTS * d] = extents[d];
    }
    return apply(kernel, extents.length, _ -> false, values, null);
  }

  /** {@code kernel[subscripts, group=size]}, with {@link #PARTS} values for each subscript. */
  public static KernelValue apply(
      KernelValue kernel,
      int count,
      IntPredicate isSlice,
      @Nullable Object[] values,
      @Nullable Object size) {
    KernelCode code = kernel.code();
    if (kernel.range() != null) {
      throw HeddleError.type("this value of the kernel `" + code.name() + "` already has a range");
    }
    if (code.isElementKernel() && (count != 1 || isSlice.test(0) || size != null)) {
      throw HeddleError.type(
              "the element kernel `"
                  + code.name()
                  + "` takes only the number of its elements, as in `"
                  + code.name()
                  + "[n](...)`")
          .withHint(
              size != null
                  ? "an element kernel has no groups"
                  : "to run some of the elements, slice the arrays and maps");
    }
    if (count != code.rank()) {
      throw Misuse.wrongRange(code.name(), code.rank(), count);
    }
    long[] starts = new long[code.rank()];
    long[] extents = new long[code.rank()];
    for (int d = 0; d < code.rank(); d++) {
      Object low = isSlice.test(d) ? values[PARTS * d] : null;
      Object high = values[PARTS * d + (isSlice.test(d) ? 1 : 0)];
      if (high == null || values[PARTS * d + 2] != null) {
        throw HeddleError.type("an extent is a count or `lo:hi`, without a step");
      }
      starts[d] = low == null ? 0 : Scalars.integer(low, "an extent");
      long stop = Scalars.integer(high, "an extent");
      extents[d] = stop - starts[d];
      if (stop < starts[d]) {
        throw HeddleError.value(
            "the extent " + (low == null ? "" : starts[d] + ":") + stop + " is negative");
      }
    }
    List<Integer> group = size == null ? kernel.group() : group(code, size);
    if (!kernel.group().isEmpty() && !group.equals(kernel.group())) {
      throw HeddleError.value(
          "the launch has the group size "
              + text(group)
              + ", but the kernel's `@group` is "
              + text(kernel.group()));
    }
    return new KernelValue(
        code, kernel.binder(), kernel.body(), group, new LaunchRange(starts, extents));
  }

  /** Checks a group size: an integer or a tuple. */
  public static List<Integer> group(KernelCode code, Object size) {
    Object[] parts = size instanceof TupleValue tuple ? tuple.elements() : new Object[] {size};
    long[] lengths =
        Arrays.stream(parts).mapToLong(part -> Scalars.integer(part, "a group size")).toArray();
    if (code.rank() > MAX_GROUP_RANK) {
      throw HeddleError.type("only a kernel of up to " + MAX_GROUP_RANK + " indices has groups");
    }
    if (lengths.length != code.rank()) {
      throw Misuse.wrongRank(
          code.name(),
          code.rank(),
          "the group size has " + Wording.count(lengths.length, "dimension"));
    }
    if (Arrays.stream(lengths).anyMatch(n -> n < 1 || n > MAX_GROUP_ITEMS)
        || Shapes.size(lengths) > MAX_GROUP_ITEMS) {
      throw HeddleError.value(
          "a group has 1 to "
              + MAX_GROUP_ITEMS
              + " work-items, so its size cannot be "
              + text(lengths));
    }
    return Arrays.stream(lengths).mapToObj(n -> (int) n).toList();
  }

  /** The range of a launch that gives none: the shape of the arrays that it writes. */
  public static LaunchRange of(KernelCode code, List<NdArray> arrays, int[] written) {
    long[] extents = null;
    for (int id : written) {
      NdArray array = arrays.get(id);
      if (array.rank() != code.rank()) {
        continue;
      }
      long[] shape = array.shape();
      if (extents != null && !Arrays.equals(shape, extents)) {
        throw HeddleError.value(
                "the launch of `"
                    + code.name()
                    + "` has no range, and the arrays it writes differ in shape: "
                    + Wording.tuple(extents)
                    + " and "
                    + Wording.tuple(shape))
            .withHint(rangeHint(code));
      }
      extents = shape;
    }
    if (extents == null) {
      throw HeddleError.value(
              "the launch of `"
                  + code.name()
                  + "` has no range, and writes no array of rank "
                  + code.rank()
                  + " to take it from")
          .withHint(rangeHint(code));
    }
    return new LaunchRange(new long[code.rank()], extents);
  }

  private static String rangeHint(KernelCode code) {
    return "give the range, as in `"
        + code.name()
        + "["
        + String.join(", ", Collections.nCopies(code.rank(), "n"))
        + "](...)`";
  }

  /** Either may be missing. */
  @SuppressWarnings("ReferenceEquality") // It is usually the same object.
  public static boolean areSame(@Nullable LaunchRange a, @Nullable LaunchRange b) {
    return a == b
        || (a != null
            && b != null
            && Arrays.equals(a.starts, b.starts)
            && Arrays.equals(a.extents, b.extents));
  }

  /** The number of work-items. */
  public long size() {
    for (long extent : extents) {
      if (extent == 0) {
        return 0;
      }
    }
    long size = 1;
    for (long extent : extents) {
      if (extent < 0
          || Math.multiplyHigh(size, extent) != 0
          || Long.compareUnsigned(size * extent, 1L << 62) > 0) {
        throw HeddleError.value("a launch has at most 2 ** 62 work-items");
      }
      size *= extent;
    }
    return size;
  }

  public void requireWholeGroups(KernelCode code, List<Integer> group) {
    for (int d = 0; d < extents.length; d++) {
      if (extents[d] % group.get(d) != 0) {
        throw HeddleError.value(
                "the kernel `"
                    + code.name()
                    + "` uses `shared` and needs whole groups, but the extent "
                    + extents[d]
                    + " is not a multiple of the group size "
                    + group.get(d))
            .withHint(
                "launch it over `round_up("
                    + extents[d]
                    + ", "
                    + group.get(d)
                    + ")`, and guard the accesses");
      }
    }
  }

  /** Work-item or element number {@code linear}, as errors show it. */
  public String describe(KernelCode code, long linear) {
    if (code.isElementKernel()) {
      return "element " + linear;
    }
    long[] indices = Shapes.unravel(linear, extents);
    Arrays.setAll(indices, d -> indices[d] + starts[d]);
    return "work-item " + text(indices);
  }

  private static String text(List<Integer> group) {
    return text(group.stream().mapToLong(n -> n).toArray());
  }

  private static String text(long[] values) {
    return Wording.tuple(values).replace(",)", ")");
  }
}
