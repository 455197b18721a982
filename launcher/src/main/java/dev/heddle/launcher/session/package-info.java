/**
 * What the REPL and the Jupyter kernel share: inputs and commands in one context, and their
 * reports. It uses only the polyglot API.
 */
@NullMarked
package dev.heddle.launcher.session;

import org.jspecify.annotations.NullMarked;
