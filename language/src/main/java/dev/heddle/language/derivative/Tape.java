package dev.heddle.language.derivative;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Private memory in which a loop keeps something for the way back.
 *
 * @param logged the statement that has an entry each time it runs in the loop; null if each
 *     iteration has one
 * @param width the elements of an entry
 * @param isBounded whether the buffer is sure to be large enough. If not, its accesses have yet to
 *     be checked
 */
record Tape(
    Buffer buffer, Statement loop, @Nullable Statement logged, int width, boolean isBounded) {
  /** In elements. */
  static final int LARGEST_PRIVATE = 1024;
}
