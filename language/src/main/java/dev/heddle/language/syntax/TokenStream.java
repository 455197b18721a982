package dev.heddle.language.syntax;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.stack.DeepStack;
import dev.heddle.language.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The parsers' place in the tokens. Inside brackets it does not see line ends. */
final class TokenStream {
  /** Keeps the running of the tree well inside any thread's stack. */
  static final int MAX_NESTING = 1000;

  /** A tree this deep can be parsed and built on any thread. */
  private static final int SHALLOW = 100;

  private final List<Token> tokens;
  private int at;
  private int brackets;
  private int nesting;
  private boolean isTooDeep;
  private Token previous;

  TokenStream(List<Token> tokens) {
    this.tokens = tokens;
    previous = tokens.getFirst();
  }

  List<Token> all() {
    return tokens;
  }

  int position() {
    return at;
  }

  /** To a place outside all brackets. */
  void moveTo(int position) {
    at = position;
    brackets = 0;
    previous = tokens.get(Math.max(0, at - 1));
  }

  /** Goes back over line ends, and gives the token before them. */
  Token backToLineEnd() {
    while (tokens.get(at - 1).kind() == Kind.NEWLINE) {
      at--;
    }
    moveTo(at);
    return previous;
  }

  Token peek() {
    if (brackets > 0) {
      skipLines();
    }
    return tokens.get(at);
  }

  /** Looks further ahead, past any line ends. */
  Token peek(int ahead) {
    int index = at;
    for (int left = ahead; index < tokens.size() - 1; index++) {
      if (tokens.get(index).kind() != Kind.NEWLINE && left-- == 0) {
        break;
      }
    }
    return tokens.get(index);
  }

  /** The token after a bracketed list of names that starts here; this one if there is none. */
  Token afterNames() {
    int index = at + 1;
    while (tokens.get(index).kind() == Kind.NAME
        || tokens.get(index).kind() == Kind.NEWLINE
        || tokens.get(index).is(",")) {
      index++;
    }
    return tokens.get(tokens.get(index).is(")") ? index + 1 : at);
  }

  Token take() {
    previous = peek();
    at = Math.min(at + 1, tokens.size() - 1);
    return previous;
  }

  boolean accept(String symbol) {
    boolean found = peek().is(symbol);
    if (found) {
      take();
    }
    return found;
  }

  Token expect(String symbol) {
    if (!peek().is(symbol)) {
      throw expected("`" + symbol + "`");
    }
    return take();
  }

  Token expect(Kind kind, String what) {
    if (peek().kind() != kind) {
      throw expected(what);
    }
    return take();
  }

  Expr.Name name(String what) {
    return expect(Kind.NAME, what).asName();
  }

  void skipLines() {
    while (tokens.get(at).kind() == Kind.NEWLINE) {
      at++;
    }
  }

  /** Items with commas between them, after an opening bracket that was just taken. */
  <T> List<T> listUntil(String closing, Supplier<T> item) {
    Token opening = previous;
    brackets++;
    List<T> items = new ArrayList<>();
    while (!peek().is(closing) && peek().kind() != Kind.END) {
      items.add(item.get());
      if (!accept(",") && !peek().is(closing) && peek().kind() != Kind.END) {
        throw expected("`,` or `" + closing + "`")
            .withHint(
                peek().span().line() == opening.span().line()
                    ? null
                    : "the `"
                        + opening.text()
                        + "` on line "
                        + opening.span().line()
                        + " is still open");
      }
    }
    brackets--;
    close(opening, closing);
    return items;
  }

  void close(Token opening, String closing) {
    if (!accept(closing)) {
      throw unclosed(opening, closing);
    }
  }

  static HeddleError unclosed(Token opening, String closing) {
    return HeddleError.syntax(
        opening.span(), "this `" + opening.text() + "` has no closing `" + closing + "`");
  }

  /** Whether the list that was just closed ended with a comma. */
  boolean closedAfterComma() {
    int index = at - 2;
    while (tokens.get(index).kind() == Kind.NEWLINE) {
      index--;
    }
    return tokens.get(index).is(",");
  }

  /** Counts one more level of the tree; gives what {@link #ascendTo} needs to undo it. */
  int descend() {
    if (nesting >= MAX_NESTING) {
      isTooDeep = true;
      throw HeddleError.syntax(
              peek().span(), "the program is nested more than " + MAX_NESTING + " deep")
          .withHint("give parts of it names");
    }
    if (nesting >= SHALLOW) {
      DeepStack.require();
    }
    return nesting++;
  }

  int nesting() {
    return nesting;
  }

  boolean isTooDeep() {
    return isTooDeep;
  }

  void ascendTo(int level) {
    nesting = level;
  }

  /** From {@code start} to the last token taken. */
  Span since(Span start) {
    return start.to(previous.span());
  }

  HeddleError expected(String what) {
    return HeddleError.syntax(
            peek().span(), "expected " + what + ", but found " + peek().describe())
        .withHint(ForeignSyntax.hint(previous, peek(), peek(1)));
  }
}
