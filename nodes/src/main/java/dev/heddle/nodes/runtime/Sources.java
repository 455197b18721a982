package dev.heddle.nodes.runtime;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.source.Source;
import com.oracle.truffle.api.source.SourceSection;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;

/** The texts that a context has parsed, each with Truffle's source and the globals that it sees. */
public final class Sources {
  public static final String LANGUAGE_ID = "heddle";

  private final Map<SourceText, Origin> origins = Collections.synchronizedMap(new WeakHashMap<>());

  private record Origin(Source source, Globals globals) {}

  /** Tools see {@code shown} in place of {@code source}. */
  public SourceText add(Source source, Source shown, Globals globals) {
    SourceText text =
        new SourceText(
            source.getName(),
            Objects.requireNonNullElse(source.getPath(), source.getName()),
            source.getCharacters().toString(),
            source.isInternal());
    origins.put(text, new Origin(shown, globals));
    return text;
  }

  @TruffleBoundary
  public SourceSection sectionOf(Span span) {
    return origin(span.source()).source().createSection(span.start(), span.end() - span.start());
  }

  public Globals globalsOf(SourceText text) {
    return origin(text).globals();
  }

  private Origin origin(SourceText text) {
    return Objects.requireNonNull(origins.get(text));
  }
}
