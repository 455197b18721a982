/**
 * Element kernels: what a launch's arguments ask for, the checks of its maps, and the plans that
 * make its float sums parallel and reproducible. Start at {@link
 * dev.heddle.nodes.element.ElementSet}. The loop itself is generated in {@code partial}.
 */
@NullMarked
package dev.heddle.nodes.element;

import org.jspecify.annotations.NullMarked;
