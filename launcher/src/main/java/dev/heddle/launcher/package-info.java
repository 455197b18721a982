/** The command line and the REPL. They use only the polyglot API. */
@NullMarked
package dev.heddle.launcher;

import org.jspecify.annotations.NullMarked;
