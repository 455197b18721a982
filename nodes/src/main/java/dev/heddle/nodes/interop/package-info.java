/** Where Heddle meets Java and other languages: calls, values and memory, in both directions. */
@NullMarked
package dev.heddle.nodes.interop;

import org.jspecify.annotations.NullMarked;
