package dev.heddle.editor.format;

import dev.heddle.language.syntax.Token;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows the tokens of a valid program, and says how far each line is indented and which tokens
 * have a space before them.
 */
final class Layout {
  /** What a token does where it stands. */
  private enum Role {
    /** It ends an operand. */
    OPERAND,
    /** Nothing stands between it and the next token: a bracket, a sign, or a slice's colon. */
    PREFIX,
    /** Anything else. */
    SPACED
  }

  /** An open bracket, or the whole program. */
  private static final class Bracket {
    final boolean isBlock;
    final boolean isSquare;

    /** That of the lines in it. */
    final int level;

    /** That of the line where its current statement or item began; -1 between them. */
    int itemLevel = -1;

    int openConditionals;
    boolean hasAnnotation;

    Bracket(boolean isBlock, boolean isSquare, int level) {
      this.isBlock = isBlock;
      this.isSquare = isSquare;
      this.level = level;
    }
  }

  private final Deque<Bracket> brackets = new ArrayDeque<>(List.of(new Bracket(true, false, 0)));

  /** Null at the start of a statement. */
  private @Nullable Token previous;

  private Role previousRole = Role.SPACED;
  private boolean isInAttributes;
  private int lineLevel;

  /** Gives its level of indentation. */
  int beginLine(@Nullable Token first) {
    Bracket inner = brackets.getFirst();
    if (first != null && first.closesBracket()) {
      lineLevel = inner.level - 1;
    } else {
      lineLevel = inner.itemLevel < 0 ? inner.level : inner.itemLevel + 1;
    }
    return lineLevel;
  }

  void endLine() {
    if (brackets.getFirst().isBlock && (previous == null || !previous.awaitsOperand())) {
      endStatement();
    }
  }

  private void endStatement() {
    brackets.getFirst().itemLevel = -1;
    previous = null;
    previousRole = Role.SPACED;
  }

  /** Says whether a space stands before it, if it is not first on its line. */
  boolean add(Token token) {
    Bracket inner = brackets.getFirst();
    if (inner.itemLevel < 0) {
      inner.itemLevel = lineLevel;
    }
    if (token.is(";")) {
      endStatement();
      return false;
    }
    boolean followsOperand = previousRole == Role.OPERAND;
    boolean isSpaced = previousRole != Role.PREFIX;
    Role role = token.endsOperand() ? Role.OPERAND : Role.SPACED;
    switch (token.kind() == Token.Kind.SYMBOL ? token.text() : "") {
      case "(", "[" -> {
        brackets.push(new Bracket(false, token.is("["), lineLevel + 1));
        isSpaced &= !followsOperand;
        role = Role.PREFIX;
      }
      case "{" -> {
        boolean isBlock =
            followsOperand || (previous != null && (previous.is("else") || previous.is("try")));
        brackets.push(new Bracket(isBlock, false, (isBlock ? inner.itemLevel : lineLevel) + 1));
        if (isBlock) {
          endStatement();
          return true;
        }
        role = Role.PREFIX;
      }
      case ")", "]", "}" -> isSpaced = brackets.pop().isBlock;
      case "," -> {
        inner.itemLevel = inner.isBlock ? inner.itemLevel : -1;
        inner.hasAnnotation = false;
        isSpaced = false;
      }
      case "." -> {
        // Right after digits, it would become part of the number.
        isSpaced = previous != null && isDigits(previous);
        role = Role.PREFIX;
      }
      case "-" -> role = followsOperand ? Role.SPACED : Role.PREFIX;
      case "~", "..." -> role = Role.PREFIX;
      case "@" -> {
        isInAttributes |= previous == null;
        role = isInAttributes && inner.isBlock ? Role.PREFIX : Role.SPACED;
      }
      case "kernel" -> isInAttributes = false;
      case "?" -> inner.openConditionals++;
      case ":" -> {
        if (inner.openConditionals > 0) {
          inner.openConditionals--;
        } else {
          inner.hasAnnotation = !inner.isSquare;
          isSpaced &= previous != null && previous.is(",");
          role = inner.isSquare ? Role.PREFIX : Role.SPACED;
        }
      }
      case "=" -> {
        if (!inner.isBlock && !inner.hasAnnotation) {
          isSpaced = false;
          role = Role.PREFIX;
        }
      }
      default -> {}
    }
    previous = token;
    previousRole = role;
    return isSpaced;
  }

  private static boolean isDigits(Token token) {
    return token.kind() == Token.Kind.NUMBER && token.text().matches("[0-9]+");
  }
}
