/**
 * What an attached debugger asks of launches: which are interpreted, and how a step passes a
 * barrier.
 */
@NullMarked
package dev.heddle.nodes.execution.debugger;

import org.jspecify.annotations.NullMarked;
