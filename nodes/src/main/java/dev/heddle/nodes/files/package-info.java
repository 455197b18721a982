/** {@code load} and {@code save}: arrays in files, reached through the context's file system. */
@NullMarked
package dev.heddle.nodes.files;

import org.jspecify.annotations.NullMarked;
