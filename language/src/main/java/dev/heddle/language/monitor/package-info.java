/** What Heddle does in the whole JVM, as totals for JMX and as events for Flight Recorder. */
@NullMarked
package dev.heddle.language.monitor;

import org.jspecify.annotations.NullMarked;
