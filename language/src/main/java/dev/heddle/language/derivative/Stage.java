package dev.heddle.language.derivative;

import java.util.List;

/**
 * One of the launches that something takes. Its words are the original launch's, then that range's
 * starts and extents, and then the entries of each tape.
 *
 * @param bindings one for each of its arrays
 * @param over the original array whose shape is its range, or one of the constants
 */
public record Stage(Launchable code, List<Binding> bindings, int over) {
  public static final int SAME_RANGE = -1;
  public static final int ONE_ITEM = -2;
  public static final int LANES = -3;

  /**
   * What to pass for an array.
   *
   * @param of which of the original launch's arrays, or which tape
   * @param size as the role says
   * @param id tells apart arrays that are otherwise alike
   */
  public record Binding(Role role, int of, long size, int id) {}

  /** The kinds of array. */
  public enum Role {
    /** The array as it was before the launch. */
    ORIGINAL,
    /** The same, in memory that the stage may change. */
    COPY,
    /** Its tangents or weights. */
    SHADOW,
    /** Zeros in its layout, to be added to its shadow afterwards. */
    PLANE,
    /**
     * A zero for each work-item. Their sum is to be added to the shadow's element at the offset
     * {@code size}.
     */
    PARTIALS,
    /** {@code size} elements for each entry and work-item. */
    TAPE,
    /** A zero for each tape, which the stage raises to its number of entries. */
    CENSUS,
    /** {@code size} zeros for each work-item. */
    PER_ITEM,
    /** A zero for each lane and each offset of the array. Their sums are to be added to it. */
    PER_LANE,
    /** {@code size} zeros for each group. */
    PER_GROUP
  }
}
