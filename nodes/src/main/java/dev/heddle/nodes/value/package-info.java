/**
 * The values of a running program. {@code bool}, {@code i32}, {@code i64}, {@code f32}, {@code f64}
 * and strings are Java's own. It is the lowest layer.
 */
@NullMarked
package dev.heddle.nodes.value;

import org.jspecify.annotations.NullMarked;
