/**
 * Turns Heddle's values into the Java types that an application asks for, and binds functions to
 * its methods.
 */
@NullMarked
package dev.heddle.nodes.boundary.results;

import org.jspecify.annotations.NullMarked;
