/**
 * The base classes of all nodes, and what they may ask of their context. The tree uses the library
 * and the layers under it.
 */
@NullMarked
package dev.heddle.nodes.tree.base;

import org.jspecify.annotations.NullMarked;
