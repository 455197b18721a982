/** Compiles math functions to JVM bytecode, for the interpreter. It needs no backend. */
@NullMarked
package dev.heddle.nodes.execution.math;

import org.jspecify.annotations.NullMarked;
