/** Declares the builtins, and runs them for ordinary code. It uses the rest of the library. */
@NullMarked
package dev.heddle.nodes.library.builtin;

import org.jspecify.annotations.NullMarked;
