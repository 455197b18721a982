/** Makes nodes from the syntax tree, and resolves each name to a frame slot or a global. */
@NullMarked
package dev.heddle.nodes.tree.build;

import org.jspecify.annotations.NullMarked;
