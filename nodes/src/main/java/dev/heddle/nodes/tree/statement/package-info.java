/** Statements: assignments, branches, loops and imports. */
@NullMarked
package dev.heddle.nodes.tree.statement;

import org.jspecify.annotations.NullMarked;
