package dev.heddle.editor.lsp;

import dev.heddle.editor.analysis.Symbol;
import dev.heddle.language.syntax.Definition;
import dev.heddle.language.syntax.ParsedSource;
import dev.heddle.language.syntax.Stmt;
import dev.heddle.language.syntax.Token;
import dev.heddle.nodes.value.Declaration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a function or kernel is called.
 *
 * @param prefix all before the first parameter, as in {@code kernel k[i](}
 * @param parameters as they are written
 */
record Heading(String prefix, List<String> parameters, List<String> names) {
  static Heading of(Declaration builtin) {
    String usage = builtin.usage();
    String inside = usage.substring(builtin.name().length() + 1, usage.length() - 1);
    List<String> parameters = inside.isEmpty() ? List.of() : List.of(inside.split(", ", -1));
    return new Heading(
        builtin.name() + "(",
        parameters,
        parameters.stream().map(each -> each.split("[?=]", -1)[0]).toList());
  }

  static Heading of(Symbol symbol, Definition definition) {
    List<String> names = definition.parameters().stream().map(each -> each.name().name()).toList();
    if (!(symbol.statement() instanceof Stmt.Define)) {
      return new Heading(symbol.name() + "(", names, names);
    }
    List<Token> tokens = symbol.parsed().tokens();
    int at = symbol.parsed().tokenEndingAt(definition.span().start() + 1);
    int end = symbol.parsed().tokenEndingAt(definition.span().end());
    List<String> parts = new ArrayList<>();
    int from = definition.span().start();
    for (int depth = 0; at <= end; at++) {
      Token token = tokens.get(at);
      depth += token.opensBracket() ? 1 : token.closesBracket() ? -1 : 0;
      boolean closes = depth == 0 && token.is(")");
      if (closes || (depth == 1 && token.is(parts.isEmpty() ? "(" : ","))) {
        parts.add(oneLine(symbol.parsed(), from, token.span().start()));
        from = token.span().end();
      }
      if (closes) {
        break;
      }
    }
    parts.removeIf(String::isEmpty);
    // A heading with a syntax error may have any form.
    return parts.size() == names.size() + 1
        ? new Heading(parts.getFirst() + "(", parts.subList(1, parts.size()), names)
        : new Heading(symbol.name() + "(", names, names);
  }

  /** The tokens between two offsets, with one space for whatever parts them. */
  private static String oneLine(ParsedSource parsed, int from, int to) {
    StringBuilder line = new StringBuilder();
    int end = from;
    for (int k = parsed.tokenEndingAt(from + 1); k < parsed.tokenEndingAt(to + 1); k++) {
      Token token = parsed.tokens().get(k);
      if (token.kind() != Token.Kind.NEWLINE) {
        line.append(token.span().start() > end && !line.isEmpty() ? " " : "");
        line.append(
            parsed.source().text(), Math.max(end, token.span().start()), token.span().end());
        end = token.span().end();
      }
    }
    return line.toString();
  }

  String text() {
    return prefix + String.join(", ", parameters) + ")";
  }

  /** The index of the parameter that takes an argument, or the count if none does. */
  int indexOf(int position, @Nullable String name) {
    if (name != null) {
      return names.contains(name) ? names.indexOf(name) : names.size();
    }
    boolean isVariadic = !names.isEmpty() && names.getLast().endsWith("...");
    return Math.min(position, names.size() - (isVariadic ? 1 : 0));
  }
}
