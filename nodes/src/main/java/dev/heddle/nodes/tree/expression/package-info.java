/** Expressions that build values or choose between them. */
@NullMarked
package dev.heddle.nodes.tree.expression;

import org.jspecify.annotations.NullMarked;
