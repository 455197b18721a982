/** Element kernels: the loop, gathers and scatters that a launch's arguments ask for. */
@NullMarked
package dev.heddle.nodes.element;

import org.jspecify.annotations.NullMarked;
