/**
 * Decides where each launch runs, opens the backends for that, and keeps the profile. It knows
 * kernels only as IR.
 */
@NullMarked
package dev.heddle.nodes.execution.placement;

import org.jspecify.annotations.NullMarked;
