package dev.heddle.language.syntax;

import dev.heddle.language.diagnostic.Span;

/** One token. The text of a string token is its value, with escapes resolved. */
public record Token(Kind kind, String text, Span span) {
  private static final int TAB_WIDTH = 4;

  /** What a token is. */
  public enum Kind {
    NAME,
    /** A keyword, an operator or punctuation. */
    SYMBOL,
    NUMBER,
    STRING,
    /** An f-string is its start, then strings and holes, then its end. */
    FORMAT_START,
    HOLE_START,
    /** Its text is the hole's format, or empty. */
    HOLE_END,
    FORMAT_END,
    NEWLINE,
    /** What the lexer has reported and skipped. */
    ERROR,
    END
  }

  public boolean is(String symbol) {
    return kind == Kind.SYMBOL && text.equals(symbol);
  }

  public boolean isKeyword() {
    return kind == Kind.SYMBOL && Lexer.KEYWORDS.contains(text);
  }

  public boolean opensBracket() {
    return is("(") || is("[") || is("{");
  }

  public boolean closesBracket() {
    return is(")") || is("]") || is("}");
  }

  /** Whether an expression can end with it. */
  public boolean endsOperand() {
    return switch (kind) {
      case NAME, NUMBER, STRING, FORMAT_END, ERROR -> true;
      case SYMBOL -> closesBracket() || is("true") || is("false") || is("none");
      case FORMAT_START, HOLE_START, HOLE_END, NEWLINE, END -> false;
    };
  }

  /** Whether a statement goes on after a line that ends with it. */
  public boolean awaitsOperand() {
    return ExpressionParser.precedence(this) > 0 || assigns() || is("=>") || is("?") || is(":");
  }

  /** {@code =}, {@code +=} and the like. */
  boolean assigns() {
    return kind == Kind.SYMBOL && text.endsWith("=") && ExpressionParser.precedence(this) == 0;
  }

  Expr.Name asName() {
    return new Expr.Name(text, span);
  }

  /** That of its line. */
  int indent() {
    String all = span.source().text();
    int width = 0;
    for (int at = span.source().lineStart(span.line()); at < span.start(); at++) {
      if (all.charAt(at) != ' ' && all.charAt(at) != '\t') {
        break;
      }
      width += all.charAt(at) == ' ' ? 1 : TAB_WIDTH;
    }
    return width;
  }

  String describe() {
    return switch (kind) {
      case NEWLINE -> "the end of the line";
      case END -> "the end of the program";
      case STRING, FORMAT_START -> "a string";
      default -> "`" + span.text() + "`";
    };
  }
}
