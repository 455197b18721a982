package dev.heddle.launcher;

import dev.heddle.launcher.session.LanguageServices;
import dev.heddle.launcher.session.ReplCommand;
import dev.heddle.launcher.session.Suggestions;
import java.util.List;
import org.jline.reader.CompletingParsedLine;
import org.jline.reader.EOFError;
import org.jline.reader.Highlighter;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStringBuilder;
import org.jline.utils.AttributedStyle;

/** Tells the line editor where an input ends, which word the cursor is in, and what to colour. */
final class LineEditing implements Parser, Highlighter {
  private final LanguageServices language;

  /** The part of a word that stands before the cursor. */
  private record Word(String line, int cursor, String word) implements CompletingParsedLine {
    @Override
    public int wordCursor() {
      return word.length();
    }

    @Override
    public int wordIndex() {
      return 0;
    }

    @Override
    public List<String> words() {
      return List.of(word);
    }

    @Override
    public CharSequence escape(CharSequence candidate, boolean complete) {
      return candidate;
    }

    @Override
    public int rawWordCursor() {
      return word.length();
    }

    @Override
    public int rawWordLength() {
      return word.length();
    }
  }

  LineEditing(LanguageServices language) {
    this.language = language;
  }

  @Override
  public ParsedLine parse(String input, int cursor, ParseContext context) {
    String code = ReplCommand.Line.of(input).code();
    if (context == ParseContext.ACCEPT_LINE && language.awaitsMore(code)) {
      String closers = language.closers(code);
      throw new EOFError(
          -1,
          -1,
          "unfinished",
          "",
          closers.length(),
          closers.isEmpty() ? null : closers.substring(0, 1));
    }
    return new Word(input, cursor, Suggestions.wordAtEnd(input.substring(0, cursor)));
  }

  @Override
  public AttributedString highlight(LineReader reader, String input) {
    ReplCommand.Line line = ReplCommand.Line.of(input);
    int head = input.length() - line.rest().length();
    String parts =
        (line.directive().isPresent() ? "K" : "P").repeat(head)
            + (line.code().isEmpty()
                ? "P".repeat(line.rest().length())
                : language.parts(line.code()));
    AttributedStringBuilder styled = new AttributedStringBuilder().tabs(4);
    for (int at = 0; at < input.length(); at++) {
      styled.style(styleOf(parts.charAt(at))).append(input.charAt(at));
    }
    return styled.toAttributedString();
  }

  private static AttributedStyle styleOf(char part) {
    AttributedStyle plain = AttributedStyle.DEFAULT;
    return switch (part) {
      case 'K' -> plain.foreground(AttributedStyle.MAGENTA).bold();
      case 'B' -> plain.foreground(AttributedStyle.CYAN);
      case 'N' -> plain.foreground(AttributedStyle.YELLOW);
      case 'S' -> plain.foreground(AttributedStyle.GREEN);
      case 'C' -> plain.faint();
      case 'E' -> plain.foreground(AttributedStyle.RED).underline();
      default -> plain;
    };
  }
}
