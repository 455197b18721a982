package dev.heddle.language.syntax;

import dev.heddle.language.diagnostic.ForeignSpellings;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.FormatSpec;
import dev.heddle.language.syntax.Token.Kind;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Cuts source text into tokens. */
final class Lexer {
  static final Set<String> KEYWORDS =
      Set.of(
          "fn",
          "kernel",
          "const",
          "if",
          "else",
          "while",
          "for",
          "in",
          "break",
          "continue",
          "return",
          "import",
          "as",
          "try",
          "catch",
          "and",
          "or",
          "not",
          "true",
          "false",
          "none");
  private static final Set<String> RESERVED = Set.of("struct", "let", "match", "global");

  /** Longest first. */
  private static final String[] SYMBOLS =
      "... **= //= <<= >>= ** // << >> == != <= >= => += -= *= /= %= &= |= ^= @= + - * / % @ & | ^ ~ < > = ? : ; , . ( ) [ ] { }"
          .split(" ", -1);

  private static final String DIGITS = "[0-9]++(?:_[0-9]++)*+";
  private static final Pattern NUMBER =
      Pattern.compile(
          "0[xX]\\p{XDigit}++(?:_\\p{XDigit}++)*+|"
              + "(?:D(?:\\.(?:D)?)?|\\.D)(?:[eE][+-]?D)?[jJ]?".replace("D", DIGITS));
  private static final Pattern CODE_POINT = Pattern.compile("\\{([0-9a-fA-F]{1,6})}");
  private static final Pattern HOLE_END = Pattern.compile("(?::([^{}\"\r\n]*))?}");
  private static final int MAX_FORMAT_NESTING = 16;

  /** A string, even in the wrong quotes. A run does not compile this. */
  private static final class Quoted {
    static final Pattern PATTERN =
        Pattern.compile(
            "f?\"(?:\\\\.|[^\"\\\\\r\n])*+\"|'[^'\r\n]*'|[\u2018\u201c][^\u2019\u201d\r\n]*[\u2019\u201d]");
  }

  private final SourceText source;
  private final String text;
  private final List<Token> tokens = new ArrayList<>();
  private int at;
  private int formatNesting;

  private Lexer(SourceText source) {
    this.source = source;
    this.text = source.text();
    this.at = source.lineStart(1);
  }

  static List<Token> tokenize(SourceText source) {
    return tokenize(source, null);
  }

  /** With a list for {@code errors}, a mistake is not thrown, and leaves a token of its own. */
  static List<Token> tokenize(SourceText source, @Nullable List<HeddleError> errors) {
    Lexer lexer = new Lexer(source);
    while (lexer.at < lexer.text.length()) {
      if (errors == null) {
        lexer.next();
      } else if (errors.size() < Recovery.MAX_ERRORS) {
        lexer.nextOrSkip(errors);
      } else {
        break;
      }
    }
    int end =
        lexer.tokens.reversed().stream()
            .filter(t -> t.kind() != Kind.NEWLINE)
            .findFirst()
            .map(t -> t.span().end())
            .orElse(lexer.at);
    lexer.tokens.add(new Token(Kind.END, "", new Span(source, end, end)));
    return lexer.tokens;
  }

  private void nextOrSkip(List<HeddleError> errors) {
    int start = at;
    int count = tokens.size();
    try {
      next();
    } catch (HeddleError error) {
      errors.add(error);
      tokens.subList(count, tokens.size()).clear();
      formatNesting = 0;
      Matcher quoted = Quoted.PATTERN.matcher(text).region(start, text.length());
      if (quoted.lookingAt() && quoted.end() >= at) {
        at = quoted.end();
      } else if (text.startsWith("\"", start) || text.startsWith("f\"", start)) {
        skipLine();
      }
      add(Kind.ERROR, "", start);
    }
  }

  private void skipLine() {
    while (!atLineEnd()) {
      at++;
    }
  }

  private void next() {
    int start = at;
    int c = text.codePointAt(at);
    if (atLineEnd()) {
      at++;
      add(Kind.NEWLINE, "", start);
    } else if (Character.isWhitespace(c) || Character.isSpaceChar(c)) {
      at++;
    } else if (c == '#') {
      skipLine();
    } else if (c == '"' || text.startsWith("f\"", at)) {
      string(c == 'f');
    } else if (isDigit(at) || (c == '.' && isDigit(at + 1))) {
      number();
    } else if (c == '_' || Character.isLetter(c)) {
      word();
    } else {
      symbol(c);
    }
  }

  private void word() {
    int start = at;
    skipWord();
    // Editors differ in whether they save an accented letter as one character or two.
    String word = Normalizer.normalize(text.substring(start, at), Normalizer.Form.NFC);
    if (RESERVED.contains(word)) {
      throw error(start, "`" + word + "` is a reserved word")
          .withHint(word.equals("let") ? ForeignSpellings.ofKeyword("var") : null);
    }
    add(KEYWORDS.contains(word) ? Kind.SYMBOL : Kind.NAME, word, start);
  }

  private void skipWord() {
    while (at < text.length()) {
      int c = text.codePointAt(at);
      if (!Character.isUnicodeIdentifierPart(c) || Character.isIdentifierIgnorable(c)) {
        return;
      }
      at += Character.charCount(c);
    }
  }

  private void number() {
    int start = at;
    match(NUMBER);
    int end = at;
    skipWord();
    if (at != end) {
      throw error(start, "`" + text.substring(start, at) + "` is not a number");
    }
    add(Kind.NUMBER, text.substring(start, at).replace("_", "").toLowerCase(Locale.ROOT), start);
  }

  private void symbol(int c) {
    int start = at;
    for (String symbol : SYMBOLS) {
      if (symbol.charAt(0) == c && text.startsWith(symbol, at)) {
        at += symbol.length();
        add(Kind.SYMBOL, symbol, start);
        return;
      }
    }
    at += Character.charCount(c);
    String shown =
        c > ' ' && c < 127
            ? "`" + (char) c + "`"
            : String.format("U+%04X (%s)", c, Character.getName(c));
    throw error(start, "unexpected character " + shown)
        .withHint(
            switch (c) {
              case '\'', '\u2018', '\u2019', '\u201c', '\u201d' ->
                  "strings stand in straight double quotes";
              case '!' -> "negate with `not`";
              case '\\' ->
                  "a statement goes on after a line that ends in an operator, or inside brackets";
              case '\u2212', '\u2013' -> "write a minus sign as `-`";
              case 0, '\ufffd' -> "save the file as UTF-8";
              default -> null;
            });
  }

  private void string(boolean format) {
    int opening = at;
    at += format ? 2 : 1;
    if (format) {
      add(Kind.FORMAT_START, "", opening);
    }
    StringBuilder value = new StringBuilder();
    while (!text.startsWith("\"", at)) {
      if (atLineEnd()) {
        throw error(opening, "this string has no closing quote");
      }
      char c = text.charAt(at++);
      if (c == '\\') {
        value.appendCodePoint(escape());
      } else if (!format || (c != '{' && c != '}')) {
        value.append(c);
      } else if (at < text.length() && text.charAt(at) == c) {
        value.append(text.charAt(at++));
      } else if (c == '{') {
        add(Kind.STRING, value.toString(), opening);
        value.setLength(0);
        hole();
      } else {
        throw error(at - 1, "this `}` closes nothing").withHint("write `}}` for a brace");
      }
    }
    at++;
    add(Kind.STRING, value.toString(), opening);
    if (format) {
      add(Kind.FORMAT_END, "", at - 1);
    }
  }

  private int escape() {
    int start = at - 1;
    char c = atLineEnd() ? ' ' : text.charAt(at++);
    int simple = "nt\"\\".indexOf(c);
    if (simple >= 0) {
      return "\n\t\"\\".charAt(simple);
    }
    Matcher digits = c == 'u' ? match(CODE_POINT) : null;
    int code = digits == null ? -1 : Integer.parseInt(digits.group(1), 16);
    if (!Character.isValidCodePoint(code) || Character.getType(code) == Character.SURROGATE) {
      throw error(start, "unknown escape `" + text.substring(start, at) + "`")
          .withHint("the escapes are \\n \\t \\\" \\\\ and \\u{3b1}");
    }
    return code;
  }

  /** Reads the code of an f-string's hole, up to a `:` or `}` that is not part of it. */
  private void hole() {
    int opening = at - 1;
    if (++formatNesting > MAX_FORMAT_NESTING) {
      throw error(opening, "f-strings are nested more than " + MAX_FORMAT_NESTING + " deep");
    }
    add(Kind.HOLE_START, "", opening);
    int brackets = 0;
    int conditionals = 0;
    while (true) {
      char c = atLineEnd() ? '\n' : text.charAt(at);
      if (c == '\n' || (c == '"' && text.indexOf('"', at + 1) < 0)) {
        throw error(opening, "this `{` has no closing `}`").withHint("write `{{` for a brace");
      }
      if (brackets == 0 && (c == '}' || (c == ':' && conditionals == 0))) {
        break;
      }
      brackets += "([{".indexOf(c) >= 0 ? 1 : ")]}".indexOf(c) >= 0 ? -1 : 0;
      conditionals += brackets != 0 ? 0 : c == '?' ? 1 : c == ':' ? -1 : 0;
      next();
    }
    int start = at;
    Matcher end = match(HOLE_END);
    String format = end == null ? null : Objects.requireNonNullElse(end.group(1), "");
    if (format == null || FormatSpec.parse(format) == null) {
      throw error(start, "this is not a format")
          .withHint(
              "formats are as in Python, with numbers below 1000: `.3f`, `>8`, `+d`, `08x`, `g`, `.1%`");
    }
    add(Kind.HOLE_END, format, start);
    formatNesting--;
  }

  private @Nullable Matcher match(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(at, text.length());
    if (!matcher.lookingAt()) {
      return null;
    }
    at = matcher.end();
    return matcher;
  }

  private boolean atLineEnd() {
    return at >= text.length() || text.charAt(at) == '\n' || text.charAt(at) == '\r';
  }

  private boolean isDigit(int index) {
    return index < text.length() && text.charAt(index) >= '0' && text.charAt(index) <= '9';
  }

  private void add(Kind kind, String value, int start) {
    tokens.add(new Token(kind, value, new Span(source, start, at)));
  }

  private HeddleError error(int start, String sentence) {
    return HeddleError.syntax(new Span(source, start, at), sentence);
  }
}
