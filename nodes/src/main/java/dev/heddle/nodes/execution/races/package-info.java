/**
 * {@code --check-races}: watches the memory of an interpreted launch. Start at {@link
 * dev.heddle.nodes.execution.races.RaceCheck}.
 */
@NullMarked
package dev.heddle.nodes.execution.races;

import org.jspecify.annotations.NullMarked;
