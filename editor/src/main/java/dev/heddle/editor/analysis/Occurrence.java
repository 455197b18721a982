package dev.heddle.editor.analysis;

import dev.heddle.language.diagnostic.Span;
import org.jspecify.annotations.Nullable;

/**
 * A place where a name is written.
 *
 * @param hidden the builtin or imported global that it means until its own file has assigned it
 */
public record Occurrence(Span span, Meaning meaning, @Nullable Meaning hidden, boolean assigns) {}
