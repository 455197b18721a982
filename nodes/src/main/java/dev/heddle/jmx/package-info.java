/** Heddle's figures for JMX. */
@NullMarked
package dev.heddle.jmx;

import org.jspecify.annotations.NullMarked;
