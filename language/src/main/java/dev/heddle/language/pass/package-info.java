/**
 * The passes over the kernel IR, and the analyses that they and the targets share. Uses the IR and
 * its proofs. Start at {@link dev.heddle.language.pass.Pipeline}.
 */
@NullMarked
package dev.heddle.language.pass;

import org.jspecify.annotations.NullMarked;
