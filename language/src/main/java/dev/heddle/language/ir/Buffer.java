package dev.heddle.language.ir;

import dev.heddle.language.array.Access;
import dev.heddle.language.scalar.ScalarType;

/**
 * Flat memory of one element type. An argument's offsets count from the first element of the view
 * that was passed, and may be negative.
 *
 * @param id unique in the kernel; for an argument, its place among the launch's arrays
 * @param size in elements; 0 for an argument
 * @param access what the kernel may do, as declared; {@code RW} if it was left out
 */
public record Buffer(int id, String name, ScalarType type, Space space, int size, Access access) {
  /** Who shares the memory. */
  public enum Space {
    ARGUMENT,
    /** One work-item's. It starts with unspecified contents. */
    PRIVATE,
    /** One group's. It starts zeroed. */
    SHARED,
    /**
     * All of memory, for a {@link Routine}: an offset is an address divided by the element's size.
     */
    HEAP,
    /** The {@link RuntimeWords}, each of which holds one element of any type. */
    RUNTIME
  }

  public static Buffer heap(ScalarType type) {
    return new Buffer(-1, "heap", type, Space.HEAP, 0, Access.RW);
  }

  public static Buffer runtime(ScalarType type) {
    return new Buffer(-1, "runtime", type, Space.RUNTIME, 0, Access.RW);
  }

  @Override
  public String toString() {
    return name + "@" + id;
  }
}
