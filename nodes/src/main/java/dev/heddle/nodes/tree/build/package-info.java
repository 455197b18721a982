/** Makes nodes from the syntax tree, with the frame slots and globals that the resolver chose. */
@NullMarked
package dev.heddle.nodes.tree.build;

import org.jspecify.annotations.NullMarked;
