/** A thin helper over the polyglot API. Start at {@link dev.heddle.Heddle}. */
@NullMarked
package dev.heddle;

import org.jspecify.annotations.NullMarked;
