/** The command line, and the REPL at a terminal. They use only the polyglot API. */
@NullMarked
package dev.heddle.launcher;

import org.jspecify.annotations.NullMarked;
