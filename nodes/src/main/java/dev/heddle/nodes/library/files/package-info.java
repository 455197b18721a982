/** {@code load} and {@code save}: arrays in files, reached through the context's file system. */
@NullMarked
package dev.heddle.nodes.library.files;

import org.jspecify.annotations.NullMarked;
