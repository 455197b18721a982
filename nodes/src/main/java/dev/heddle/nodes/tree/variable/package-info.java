/** Reading and assigning locals and globals. */
@NullMarked
package dev.heddle.nodes.tree.variable;

import org.jspecify.annotations.NullMarked;
