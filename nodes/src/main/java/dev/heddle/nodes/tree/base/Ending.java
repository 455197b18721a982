package dev.heddle.nodes.tree.base;

/** How native code has left a loop or a function's body. */
public enum Ending {
  /** The loop is over. */
  FINISHED,
  /** The interpreter is to run the next iteration. */
  INTERRUPTED,
  RETURNED
}
