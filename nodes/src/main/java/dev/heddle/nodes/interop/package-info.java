/**
 * Heddle's use of Java and other languages: their objects, values and memory. It uses values and
 * the runtime.
 */
@NullMarked
package dev.heddle.nodes.interop;

import org.jspecify.annotations.NullMarked;
