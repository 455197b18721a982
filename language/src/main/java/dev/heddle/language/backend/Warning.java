package dev.heddle.language.backend;

import dev.heddle.language.diagnostic.Span;
import org.jspecify.annotations.Nullable;

/** Something that the user should know of a compilation. */
public record Warning(@Nullable Span span, String sentence, @Nullable String hint) {}
