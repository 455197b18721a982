/**
 * What running code shares beyond its frames: options, globals, output and the prelude, and the
 * interface by which it launches kernels. It uses only values.
 */
@NullMarked
package dev.heddle.nodes.runtime;

import org.jspecify.annotations.NullMarked;
