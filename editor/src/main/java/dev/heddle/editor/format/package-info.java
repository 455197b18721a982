/** The one layout of Heddle's source. Uses the lexer's tokens. */
@NullMarked
package dev.heddle.editor.format;

import org.jspecify.annotations.NullMarked;
