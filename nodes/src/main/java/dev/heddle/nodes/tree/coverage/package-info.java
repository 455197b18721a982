/**
 * Counts what runs. The builder puts counting nodes into the tree, and the partial evaluator turns
 * those same nodes into IR, so every backend counts alike.
 */
@NullMarked
package dev.heddle.nodes.tree.coverage;

import org.jspecify.annotations.NullMarked;
