/**
 * Defining and calling functions: closures, the calling convention, parameters and their
 * annotations.
 */
@NullMarked
package dev.heddle.nodes.tree.call;

import org.jspecify.annotations.NullMarked;
