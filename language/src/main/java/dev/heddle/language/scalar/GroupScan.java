package dev.heddle.language.scalar;

/**
 * The order in which every backend combines the values of a group, chosen so that a GPU can do it
 * with warp shuffles. Within each run of 32 work-items it is Sklansky's tree: for a span of 1, 2, 4
 * and so on, the upper half of each pair of spans takes in the lower half's total. The totals of
 * the runs are then combined from first to last. A work-item that is absent counts as the identity.
 */
public final class GroupScan {
  public static final int RUN = 32;

  private GroupScan() {}

  /** The value that changes no other; for a float sum that is -0.0. */
  public static long identity(Op op, ScalarType type) {
    return switch (op) {
      case ADD -> type.isFloat() ? type.encode(-0.0) : 0;
      case MIN -> type.isFloat() ? type.encode(Double.POSITIVE_INFINITY) : type.max();
      case MAX -> type.isFloat() ? type.encode(Double.NEGATIVE_INFINITY) : type.min();
      default -> throw new IllegalArgumentException(op + " combines no values");
    };
  }

  /** Replaces each value by the combination of all up to it. */
  public static void scan(Op op, ScalarType type, long[] values) {
    Operation combine = Operation.of(op, type);
    for (int span = 1; span < RUN; span *= 2) {
      for (int i = 0; i < values.length; i++) {
        if ((i & span) != 0) {
          values[i] = combine.apply(values[(i & -span) - 1], values[i], 0);
        }
      }
    }
    for (int i = RUN; i < values.length; i++) {
      values[i] = combine.apply(values[(i & -RUN) - 1], values[i], 0);
    }
  }
}
