/**
 * Complex numbers as pairs of real values. The interpreter and the partial evaluator run the same
 * definitions, each on values of its own.
 */
@NullMarked
package dev.heddle.nodes.library.complex;

import org.jspecify.annotations.NullMarked;
