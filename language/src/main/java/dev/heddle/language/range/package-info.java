/**
 * Works out, from the numbers of one launch, the range of each integer in a kernel: which checks
 * cannot fail, which variables fit 32 bits, and whether work-items can race. Start at {@link
 * dev.heddle.language.range.Prover}.
 */
@NullMarked
package dev.heddle.language.range;

import org.jspecify.annotations.NullMarked;
