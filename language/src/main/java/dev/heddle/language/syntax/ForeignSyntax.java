package dev.heddle.language.syntax;

import dev.heddle.language.diagnostic.ForeignSpellings;
import dev.heddle.language.syntax.Token.Kind;
import org.jspecify.annotations.Nullable;

/** Recognizes the forms of Python and C where a parse fails, and says what Heddle has for them. */
final class ForeignSyntax {
  private ForeignSyntax() {}

  /** For an unexpected token, given the one before and the one after; null if there is none. */
  static @Nullable String hint(Token before, Token found, Token after) {
    boolean isOnOneLine = before.span().line() == found.span().line();
    if (found.is("if") && before.endsOperand() && !before.is("}") && isOnOneLine) {
      return "choose between two values with `condition ? a : b`";
    } else if (found.is("for") && before.endsOperand() && !before.is("}") && isOnOneLine) {
      return "there are no comprehensions; write `map(v => 2 * v, a)`, or a loop";
    } else if (found.is("(") && before.is("for")) {
      return "in Heddle, write `for i in range(n) { ... }`";
    } else if (found.is("+") && before.is("+") && touches(before, found)) {
      return "in Heddle, write `x += 1`";
    } else if ((found.is("/") && after.is("*") && touches(found, after))
        || (found.kind() == Kind.STRING
            && before.span().text().equals("\"\"")
            && touches(before, found))) {
      return "a comment starts with `#`, and a string with one `\"`";
    } else if (before.kind() == Kind.NAME && before.text().equals("lambda")) {
      return ForeignSpellings.ofKeyword(before.text());
    }
    return found.kind() == Kind.NAME ? ForeignSpellings.ofKeyword(found.text()) : null;
  }

  private static boolean touches(Token first, Token second) {
    return first.span().end() == second.span().start();
  }
}
