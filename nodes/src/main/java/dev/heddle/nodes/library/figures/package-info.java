/** Figures: what {@code plot} and its kin give, drawn as text, or by XChart for a file. */
@NullMarked
package dev.heddle.nodes.library.figures;

import org.jspecify.annotations.NullMarked;
