/**
 * What debuggers and the launcher see and do: scopes, values, expressions typed at a pause, and the
 * REPL's help. Start at {@link dev.heddle.nodes.boundary.tools.Inspection}.
 */
@NullMarked
package dev.heddle.nodes.boundary.tools;

import org.jspecify.annotations.NullMarked;
