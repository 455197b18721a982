/** Compiles the functions and loops of ordinary code that turn out hot, and runs them. */
@NullMarked
package dev.heddle.nodes.execution.tiering;

import org.jspecify.annotations.NullMarked;
