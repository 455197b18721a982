package dev.heddle.editor.lsp;

import dev.heddle.editor.analysis.Analysis;
import dev.heddle.editor.analysis.Predeclared;
import dev.heddle.editor.analysis.Symbol;
import dev.heddle.language.array.Access;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.syntax.Token;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.eclipse.lsp4j.Position;
import org.eclipse.lsp4j.SemanticTokens;
import org.eclipse.lsp4j.SemanticTokensLegend;

/** Semantic tokens. They cover keywords and literals too, for editors that have no grammar. */
final class Highlighting {
  /** By the protocol's names. */
  private enum Style {
    COMMENT,
    KEYWORD,
    NUMBER,
    STRING,
    DECORATOR,
    TYPE,
    NAMESPACE,
    FUNCTION,
    PARAMETER,
    VARIABLE,
    PROPERTY
  }

  private static final List<String> MODIFIERS =
      List.of("declaration", "readonly", "defaultLibrary");
  private static final int DECLARATION = 1;
  private static final int READONLY = 2;
  private static final int DEFAULT_LIBRARY = 4;

  private final Caret file;
  private final SourceText source;
  private final List<Integer> data = new ArrayList<>();
  private Position last = new Position(0, 0);

  private Highlighting(Analysis analysis) {
    file = new Caret(analysis, 0);
    source = analysis.parsed().source();
  }

  static SemanticTokensLegend legend() {
    return new SemanticTokensLegend(
        Stream.of(Style.values()).map(style -> style.name().toLowerCase(Locale.ROOT)).toList(),
        MODIFIERS);
  }

  static SemanticTokens of(Analysis analysis) {
    return new Highlighting(analysis).all();
  }

  private SemanticTokens all() {
    int end = 0;
    boolean isInAttributes = false;
    for (int k = 0; k < file.tokens().size(); k++) {
      Token token = file.tokens().get(k);
      // Each piece of an f-string starts at its quote.
      int start = Math.max(end, token.span().start());
      comment(end, start);
      end = token.span().end();
      isInAttributes =
          (isInAttributes || (token.is("@") && (k == 0 || file.is(k - 1, Token.Kind.NEWLINE))))
              && token.kind() != Token.Kind.NEWLINE
              && !token.is("kernel");
      switch (token.kind()) {
        case NAME -> {
          if (isInAttributes && file.is(k - 1, "@")) {
            add(start, end, Style.DECORATOR, 0);
          } else {
            name(k, token);
          }
        }
        case NUMBER -> add(start, end, Style.NUMBER, 0);
        case STRING, FORMAT_START, HOLE_START, HOLE_END, FORMAT_END ->
            add(start, end, Style.STRING, 0);
        case SYMBOL -> add(start, token.isKeyword() ? end : start, Style.KEYWORD, 0);
        case NEWLINE, ERROR, END -> {}
      }
    }
    if (file.file().parsed().isWhole()) {
      comment(end, source.text().length());
    }
    return new SemanticTokens(data);
  }

  /** Between two tokens there is only space, and perhaps a comment. */
  private void comment(int from, int to) {
    int hash = source.text().indexOf('#', from, to);
    if (hash >= 0) {
      add(hash, to, Style.COMMENT, 0);
    }
  }

  private void name(int index, Token token) {
    int start = token.span().start();
    int end = token.span().end();
    if (Access.named(token.text()) != null && file.is(index + 1, Token.Kind.NAME)) {
      add(start, end, Style.KEYWORD, 0);
      return;
    }
    switch (file.meaning(index)) {
      case Predeclared builtin ->
          add(start, end, style(builtin), DEFAULT_LIBRARY | (builtin.isFunction() ? 0 : READONLY));
      case Symbol symbol ->
          add(
              start,
              end,
              style(symbol),
              (symbol.span().equals(token.span()) ? DECLARATION : 0)
                  | (symbol.kind() == Symbol.Kind.CONSTANT ? READONLY : 0));
      case null -> {
        if (file.is(index - 1, ".") || file.is(index + 1, ":")) {
          add(start, end, Style.PROPERTY, 0);
        } else if (file.is(index + 1, "=")) {
          add(start, end, Style.PARAMETER, 0);
        } else if (Predeclared.namesType(token.text())) {
          add(start, end, Style.TYPE, DEFAULT_LIBRARY);
        }
      }
    }
  }

  private static Style style(Predeclared builtin) {
    if (builtin.isFunction()) {
      return builtin.isType() ? Style.TYPE : Style.FUNCTION;
    }
    return builtin.isModule() ? Style.NAMESPACE : Style.VARIABLE;
  }

  private static Style style(Symbol symbol) {
    return switch (symbol.kind()) {
      case FUNCTION, KERNEL -> Style.FUNCTION;
      case MODULE -> Style.NAMESPACE;
      case PARAMETER -> Style.PARAMETER;
      case CONSTANT, VARIABLE -> Style.VARIABLE;
    };
  }

  /** Each is five numbers, and counts from the one before. */
  private void add(int start, int end, Style style, int modifiers) {
    if (start < end) {
      Position at = Positions.of(source, start);
      int lines = at.getLine() - last.getLine();
      int columns = at.getCharacter() - (lines == 0 ? last.getCharacter() : 0);
      Collections.addAll(data, lines, columns, end - start, style.ordinal(), modifiers);
      last = at;
    }
  }
}
