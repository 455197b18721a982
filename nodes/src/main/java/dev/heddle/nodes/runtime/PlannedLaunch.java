package dev.heddle.nodes.runtime;

import dev.heddle.language.array.NdArray;

/**
 * A launch of the library's that can run again. Its arrays and its scalars are each numbered in the
 * order of its arguments. A scalar keeps its value until it is set; a run forgets the arrays.
 */
public interface PlannedLaunch {
  /** Only its first element counts. It must be local, and hold the elements that the plan reads. */
  void setArray(int number, NdArray array);

  void setScalar(int number, long bits);

  /** False, with nothing done, if the plan no longer holds. */
  boolean run();
}
