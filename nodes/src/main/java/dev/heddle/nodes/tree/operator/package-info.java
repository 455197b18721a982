/** Operators and scalar functions on any values, with inline caches for scalars. */
@NullMarked
package dev.heddle.nodes.tree.operator;

import org.jspecify.annotations.NullMarked;
