/** The builtins and whole-array operations, as ordinary code calls them. */
@NullMarked
package dev.heddle.nodes.library;

import org.jspecify.annotations.NullMarked;
