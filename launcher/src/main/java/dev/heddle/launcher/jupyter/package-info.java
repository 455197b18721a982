/**
 * The Jupyter kernel, on JJava's protocol library, and its installer. The library is on the class
 * path only when the script was asked for one of them.
 */
@NullMarked
package dev.heddle.launcher.jupyter;

import org.jspecify.annotations.NullMarked;
