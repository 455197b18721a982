package dev.heddle.language.syntax;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.stack.DeepStack;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Text that is still being typed, as an editor needs to see it. Mistakes in it throw nothing. */
public final class PartialInput {
  /** What a character is part of. */
  public enum Part {
    PLAIN,
    KEYWORD,
    BUILTIN,
    NUMBER,
    STRING,
    COMMENT,
    ERROR
  }

  private final String text;
  private final Set<String> builtins;
  private final Part[] parts;
  private final Deque<Character> closers = new ArrayDeque<>();
  private boolean hasBadToken;

  public PartialInput(String text, Set<String> builtins) {
    this.text = text;
    this.builtins = builtins;
    parts = new Part[text.length()];
    Arrays.fill(parts, Part.PLAIN);
    // No token spans lines.
    Pattern.compile("[^\r\n]+")
        .matcher(text)
        .results()
        .forEach(line -> scanLine(line.start(), line.end()));
  }

  public static Set<String> keywords() {
    return Lexer.KEYWORDS;
  }

  /** One for each character. */
  public List<Part> parts() {
    return List.of(parts);
  }

  /** The brackets that would close it, innermost first. */
  public String closers() {
    return closers.stream().map(String::valueOf).collect(Collectors.joining());
  }

  /** Whether it needs more lines. A block is read to its end even if it holds a mistake. */
  public boolean isUnfinished() {
    Span mistake = mistake(text + "\n");
    // Only the end of the program is an empty token.
    return mistake != null
        && (!closers.isEmpty() || (!hasBadToken && mistake.start() == mistake.end()));
  }

  public boolean hasMistake() {
    return mistake(text + "\n") != null;
  }

  /** Whether the next line could go on with {@code else}. */
  public boolean takesElse() {
    return mistake(text + "\nelse { }") == null;
  }

  private static @Nullable Span mistake(String program) {
    try {
      DeepStack.call(() -> Parser.parse(source(program)));
      return null;
    } catch (HeddleError error) {
      return error.span();
    }
  }

  private static SourceText source(String text) {
    return new SourceText("", "", text, false);
  }

  /** Blanks what the lexer refuses, until it takes the rest. */
  private void scanLine(int start, int end) {
    StringBuilder line = new StringBuilder(text.substring(start, end));
    for (boolean isWhole = true; ; isWhole = false) {
      try {
        List<Token> tokens = Lexer.tokenize(source(line.toString()));
        int comment = line.indexOf("#", tokens.getLast().span().end());
        Arrays.fill(parts, comment < 0 ? end : start + comment, end, Part.COMMENT);
        // Each piece of an f-string starts at its quote, so the later ones are painted first.
        for (Token token : tokens.reversed()) {
          paint(start + token.span().start(), start + token.span().end(), partOf(token));
        }
        for (Token token : tokens) {
          match(token, isWhole ? "{[(" : "{");
        }
        return;
      } catch (HeddleError error) {
        hasBadToken = true;
        Span bad = Objects.requireNonNull(error.span());
        boolean isOpenString = bad.text().matches("f?\".*");
        paint(start + bad.start(), start + bad.end(), isOpenString ? Part.STRING : Part.ERROR);
        // An error that is no longer there to blank is one of a string that starts before it.
        int from = bad.text().isBlank() ? Math.max(0, line.indexOf("\"")) : bad.start();
        int to = bad.text().isBlank() ? line.length() : bad.end();
        line.replace(from, to, " ".repeat(to - from));
      }
    }
  }

  private void paint(int from, int to, Part part) {
    for (int at = from; at < to; at++) {
      parts[at] = parts[at] == Part.ERROR ? Part.ERROR : part;
    }
  }

  private Part partOf(Token token) {
    return switch (token.kind()) {
      case NAME -> builtins.contains(token.text()) ? Part.BUILTIN : Part.PLAIN;
      case SYMBOL -> token.isKeyword() ? Part.KEYWORD : Part.PLAIN;
      case NUMBER -> Part.NUMBER;
      case STRING, FORMAT_START, FORMAT_END, HOLE_START, HOLE_END -> Part.STRING;
      case ERROR -> Part.ERROR;
      case NEWLINE, END -> Part.PLAIN;
    };
  }

  /** A string without its quote hides the rest of its line, so only braces count on such a line. */
  private void match(Token token, String openers) {
    for (int kind = 0; kind < openers.length(); kind++) {
      char closer = "}])".charAt(kind);
      if (token.is(openers.substring(kind, kind + 1))) {
        closers.push(closer);
      } else if (token.is(String.valueOf(closer))) {
        // A brace ends its block even if a bracket inside was left open.
        Character closed = closers.poll();
        while (closer == '}' && closed != null && closed != '}') {
          closed = closers.poll();
        }
        if (closer != '}' && closed != null && closed == '}') {
          closers.push(closed);
        }
      }
    }
  }
}
