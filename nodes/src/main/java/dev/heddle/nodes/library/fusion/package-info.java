/**
 * Array expressions in ordinary code. Operators build a {@link
 * dev.heddle.nodes.library.fusion.DeferredArray}, and whatever needs its elements runs it in one
 * pass: in Java if it is small, and else as a kernel of the prelude.
 */
@NullMarked
package dev.heddle.nodes.library.fusion;

import org.jspecify.annotations.NullMarked;
