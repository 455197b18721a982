/** The lexer, the parser and the syntax tree. Uses the diagnostics, scalar types and stacks. */
@NullMarked
package dev.heddle.language.syntax;

import org.jspecify.annotations.NullMarked;
