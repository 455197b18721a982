/** Loads native libraries and reads versions from jars, on the class path or the module path. */
@NullMarked
package dev.heddle.backend.jars;

import org.jspecify.annotations.NullMarked;
