package dev.heddle.editor.format;

import dev.heddle.language.syntax.ParsedSource;
import dev.heddle.language.syntax.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Sets the white space of a program. It keeps every token and comment, and neither joins nor splits
 * lines. A deeply nested program needs a {@code DeepStack}.
 */
public final class Formatter {
  private static final int INDENT = 4;
  private static final int COMMENT_GAP = 4;
  private static final Pattern LINE_END = Pattern.compile("\r\n|[\r\n]");

  /** Code, a comment, both, or for a blank line neither. */
  private record Line(int level, String code, String comment, boolean opens, boolean closes) {
    boolean isBlank() {
      return code.isEmpty() && comment.isEmpty();
    }

    boolean hasBoth() {
      return !code.isEmpty() && !comment.isEmpty();
    }

    int width() {
      return level * INDENT + code.codePointCount(0, code.length());
    }
  }

  private final ParsedSource parsed;
  private final String text;
  private final Layout layout = new Layout();
  private int next;

  private Formatter(ParsedSource parsed) {
    this.parsed = parsed;
    this.text = parsed.source().text();
  }

  /** For a source without syntax errors. Its byte order mark and its kind of line end stay. */
  public static String format(ParsedSource parsed) {
    if (!parsed.errors().isEmpty()) {
      throw new IllegalArgumentException("a syntax error: " + parsed.errors().getFirst().span());
    }
    Formatter formatter = new Formatter(parsed);
    return formatter.write(withoutSpareBlanks(formatter.lines()));
  }

  private List<Line> lines() {
    List<Token> tokens = parsed.tokens();
    List<Line> lines = new ArrayList<>();
    for (int start = parsed.source().lineStart(1); start < text.length(); ) {
      lines.add(line(start));
      start = next < tokens.size() ? tokens.get(next++).span().end() : text.length();
      if (text.startsWith("\r\n", start - 1)) {
        next++;
        start++;
      }
      layout.endLine();
    }
    return lines;
  }

  /** Takes the tokens up to its end. */
  private Line line(int start) {
    List<Token> tokens = parsed.tokens();
    StringBuilder code = new StringBuilder();
    Token first = null;
    Token last = null;
    int level = layout.beginLine(next < tokens.size() ? tokens.get(next) : null);
    while (next < tokens.size() && tokens.get(next).kind() != Token.Kind.NEWLINE) {
      last = word();
      first = first == null ? last : first;
      code.append(layout.add(last) && !code.isEmpty() ? " " : "").append(last.span().text());
    }
    int end = next < tokens.size() ? tokens.get(next).span().start() : text.length();
    String rest = text.substring(last == null ? start : last.span().end(), end);
    int hash = rest.indexOf('#');
    return new Line(
        level,
        code.toString(),
        hash < 0 ? "" : rest.substring(hash).stripTrailing(),
        last != null && last.opensBracket(),
        first != null && first.closesBracket());
  }

  /** The next token, but a whole f-string as one, which stays as it was written. */
  private Token word() {
    Token first = parsed.tokens().get(next++);
    Token last = first;
    for (int open = first.kind() == Token.Kind.FORMAT_START ? 1 : 0; open > 0; ) {
      last = parsed.tokens().get(next++);
      open += last.kind() == Token.Kind.FORMAT_START ? 1 : 0;
      open -= last.kind() == Token.Kind.FORMAT_END ? 1 : 0;
    }
    return first.kind() == Token.Kind.FORMAT_START
        ? new Token(Token.Kind.STRING, "", first.span().to(last.span()))
        : first;
  }

  private static List<Line> withoutSpareBlanks(List<Line> lines) {
    List<Line> kept = new ArrayList<>();
    Line blank = null;
    for (Line line : lines) {
      if (line.isBlank()) {
        blank = line;
        continue;
      }
      if (blank != null && !kept.isEmpty() && !kept.getLast().opens && !line.closes) {
        kept.add(blank);
      }
      kept.add(line);
      blank = null;
    }
    return kept;
  }

  private String write(List<Line> lines) {
    Matcher found = LINE_END.matcher(text);
    String lineEnd = found.find() ? found.group() : "\n";
    StringBuilder out = new StringBuilder(text.substring(0, parsed.source().lineStart(1)));
    int column = 0;
    for (int k = 0; k < lines.size(); k++) {
      Line line = lines.get(k);
      if (line.hasBoth() && (k == 0 || !lines.get(k - 1).hasBoth())) {
        column = commentColumn(lines.subList(k, lines.size()));
      }
      out.repeat(' ', line.isBlank() ? 0 : line.level * INDENT).append(line.code);
      out.repeat(' ', line.hasBoth() ? column - line.width() : 0).append(line.comment);
      out.append(lineEnd);
    }
    return out.toString();
  }

  /** Comments after code are aligned for as long as every line has one. */
  private static int commentColumn(List<Line> lines) {
    int widest = 0;
    for (int k = 0; k < lines.size() && lines.get(k).hasBoth(); k++) {
      widest = Math.max(widest, lines.get(k).width());
    }
    return widest + COMMENT_GAP;
  }
}
