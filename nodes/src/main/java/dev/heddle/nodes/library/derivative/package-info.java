/**
 * Derivatives of ordinary code, which follow its operations on arrays as they run. Uses the array
 * operations. Start at {@link dev.heddle.nodes.library.derivative.Derivatives}.
 */
@NullMarked
package dev.heddle.nodes.library.derivative;

import org.jspecify.annotations.NullMarked;
