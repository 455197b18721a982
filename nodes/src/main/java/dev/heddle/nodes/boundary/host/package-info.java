/**
 * Where programs and calls enter from Java, other languages and files. It may use every layer
 * below.
 */
@NullMarked
package dev.heddle.nodes.boundary.host;

import org.jspecify.annotations.NullMarked;
