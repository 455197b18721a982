/**
 * The top layer: the language class, and the context that wires the layers below together. They
 * are, from the bottom: {@code value}, {@code runtime}, {@code interop}, {@code library}, {@code
 * tree}, {@code specialization}, {@code execution} and {@code boundary}. Each may use only those
 * before it.
 */
@NullMarked
package dev.heddle.nodes;

import org.jspecify.annotations.NullMarked;
