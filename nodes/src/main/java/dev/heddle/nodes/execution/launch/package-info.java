/**
 * Launching a kernel: its versions, the plan at a call site, and the interpreter. Start at {@link
 * dev.heddle.nodes.execution.launch.Launcher}. It uses the other packages of its layer.
 */
@NullMarked
package dev.heddle.nodes.execution.launch;

import org.jspecify.annotations.NullMarked;
