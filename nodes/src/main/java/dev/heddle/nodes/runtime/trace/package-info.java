/**
 * What the operations of ordinary code know of a derivative that is being taken. Uses the values.
 * {@code library/derivative} has the two kinds of trace.
 */
@NullMarked
package dev.heddle.nodes.runtime.trace;

import org.jspecify.annotations.NullMarked;
