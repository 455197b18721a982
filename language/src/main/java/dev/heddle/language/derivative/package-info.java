/**
 * Differentiates kernel IR, in forward and in reverse mode. Uses the IR and its passes. Start at
 * {@link dev.heddle.language.derivative.Partials}, and then {@link
 * dev.heddle.language.derivative.ReverseMode}.
 */
@NullMarked
package dev.heddle.language.derivative;

import org.jspecify.annotations.NullMarked;
