/**
 * The kernel IR: what one work-item does, as typed, structured statements over scalar variables and
 * flat buffers. Counted loops, reductions, indices and math stay as the source has them until a
 * pass lowers them. Every statement has a source position. Start at {@link
 * dev.heddle.language.ir.Statement}. Uses the scalar types, the array descriptors and the
 * diagnostics.
 */
@NullMarked
package dev.heddle.language.ir;

import org.jspecify.annotations.NullMarked;
