/** Operators and functions on whole arrays. They use {@code fusion}, and know no nodes. */
@NullMarked
package dev.heddle.nodes.library.array;

import org.jspecify.annotations.NullMarked;
