/**
 * What debuggers see and do: scopes, values, expressions typed at a pause, and the choice to
 * interpret a kernel. Start at {@link dev.heddle.nodes.tools.DebuggerSupport}.
 */
@NullMarked
package dev.heddle.nodes.tools;

import org.jspecify.annotations.NullMarked;
