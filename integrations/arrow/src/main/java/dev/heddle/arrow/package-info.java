/**
 * Arrow's record batches as Heddle's tables, and back. Start at {@link
 * dev.heddle.arrow.HeddleArrow}. It uses only Heddle's public API.
 */
@NullMarked
package dev.heddle.arrow;

import org.jspecify.annotations.NullMarked;
