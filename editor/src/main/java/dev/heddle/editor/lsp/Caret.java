package dev.heddle.editor.lsp;

import dev.heddle.editor.analysis.Analysis;
import dev.heddle.editor.analysis.Meaning;
import dev.heddle.editor.analysis.Occurrence;
import dev.heddle.editor.analysis.Predeclared;
import dev.heddle.language.syntax.Token;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A place in a file. It goes by tokens, since the statement that is being typed does not parse. */
record Caret(Analysis file, int offset) {
  /**
   * How many dots back a module is looked for. Each name of a longer chain would walk all of it.
   */
  private static final int MAX_DOTS = 32;

  List<Token> tokens() {
    return file.parsed().tokens();
  }

  /** Whether there is such a token, and it is this symbol. */
  boolean is(int index, String symbol) {
    return index >= 0 && index < tokens().size() && tokens().get(index).is(symbol);
  }

  boolean is(int index, Token.Kind kind) {
    return index >= 0 && index < tokens().size() && tokens().get(index).kind() == kind;
  }

  /** The index of the last token that ends here or earlier; -1 if there is none. */
  int before() {
    return file.parsed().tokenEndingAt(offset + 1) - 1;
  }

  /** The index of the name or keyword that it touches; -1 if there is none. */
  int word() {
    for (int k = Math.max(0, before()); k <= before() + 1 && k < tokens().size(); k++) {
      Token token = tokens().get(k);
      if ((token.kind() == Token.Kind.NAME || token.isKeyword())
          && token.span().start() <= offset
          && offset <= token.span().end()) {
        return k;
      }
    }
    return -1;
  }

  /** Whether it is in a comment, a string or a number. */
  boolean isInText() {
    int last = before();
    int gap = last < 0 ? 0 : tokens().get(last).span().end();
    if (is(last, Token.Kind.NUMBER) && gap == offset) {
      return true;
    }
    if (last + 1 < tokens().size() && tokens().get(last + 1).span().start() < offset) {
      return !is(last + 1, Token.Kind.NAME) && !is(last + 1, Token.Kind.SYMBOL);
    }
    return (is(last, Token.Kind.ERROR) && gap == offset)
        || file.parsed().source().text().indexOf('#', gap, offset) >= 0;
  }

  /** What the name at this index means, taking an unknown value's method for a builtin. */
  @Nullable Meaning meaning(int index) {
    return meaning(index, 0);
  }

  private @Nullable Meaning meaning(int index, int dots) {
    if (!is(index, Token.Kind.NAME) || dots > MAX_DOTS) {
      return null;
    }
    Token name = tokens().get(index);
    Occurrence known = file.occurrenceAt(name.span().end());
    if (known != null || !is(index - 1, ".")) {
      return known == null ? null : known.meaning();
    }
    Map<String, ? extends Meaning> members = membersOf(meaning(index - 2, dots + 1));
    if (members != null) {
      return members.get(name.text());
    }
    return is(index + 1, "(") ? Predeclared.method(name.text()) : null;
  }

  /** Those of the module that stands before the dot at this index; null if it is no module. */
  @Nullable Map<String, ? extends Meaning> membersBefore(int dot) {
    return membersOf(meaning(dot - 1));
  }

  private @Nullable Map<String, ? extends Meaning> membersOf(@Nullable Meaning owner) {
    return owner == null ? null : file.members(owner);
  }
}
