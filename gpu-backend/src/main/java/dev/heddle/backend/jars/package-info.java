/** Reads from jars what the class path offers by itself, and the module path does not. */
@NullMarked
package dev.heddle.backend.jars;

import org.jspecify.annotations.NullMarked;
