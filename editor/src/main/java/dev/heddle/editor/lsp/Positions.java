package dev.heddle.editor.lsp;

import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import org.eclipse.lsp4j.Position;
import org.eclipse.lsp4j.Range;

/** The protocol counts lines and UTF-16 units from 0, and Java's strings have the same units. */
final class Positions {
  private Positions() {}

  static Position of(SourceText source, int offset) {
    int line = source.lineAt(offset);
    return new Position(line - 1, offset - start(source, line));
  }

  static Range range(Span span) {
    return new Range(of(span.source(), span.start()), of(span.source(), span.end()));
  }

  /** A position past the end of its line, or of the text, stands for that end. */
  static int offset(SourceText source, Position position) {
    String text = source.text();
    if (position.getLine() >= source.lineAt(text.length())) {
      return text.length();
    }
    int at = start(source, Math.max(0, position.getLine()) + 1);
    for (int left = position.getCharacter(); left > 0 && at < text.length(); left--, at++) {
      if (text.charAt(at) == '\n' || text.charAt(at) == '\r') {
        break;
      }
    }
    return at;
  }

  /** A client that sends a byte order mark counts it. */
  private static int start(SourceText source, int line) {
    return line == 1 ? 0 : source.lineStart(line);
  }
}
