/**
 * Element kernels: what a launch's arguments ask for, the checks of its maps, and the plans that
 * make its float sums parallel and reproducible. Start at {@link
 * dev.heddle.nodes.library.element.ElementSet}. The partial evaluator generates the loop itself.
 */
@NullMarked
package dev.heddle.nodes.library.element;

import org.jspecify.annotations.NullMarked;
