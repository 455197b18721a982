/** The language server, on LSP4J. Uses the analysis and the formatter. */
@NullMarked
package dev.heddle.editor.lsp;

import org.jspecify.annotations.NullMarked;
