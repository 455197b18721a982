/**
 * {@code load} and {@code save}: arrays, tables and text in files, reached through the context's
 * file system.
 */
@NullMarked
package dev.heddle.nodes.library.files;

import org.jspecify.annotations.NullMarked;
