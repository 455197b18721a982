package dev.heddle.editor.lsp;

import dev.heddle.editor.analysis.Meaning;
import dev.heddle.editor.analysis.Predeclared;
import dev.heddle.editor.analysis.Symbol;
import dev.heddle.language.syntax.Expr;
import dev.heddle.language.syntax.PartialInput;
import dev.heddle.language.syntax.Token;
import dev.heddle.nodes.tree.expression.MemberNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.eclipse.lsp4j.CompletionItem;
import org.eclipse.lsp4j.CompletionItemKind;

/** What may be typed at a place. The editor narrows the list to the word so far. */
final class Completions {
  private static final List<String> ATTRIBUTES = List.of("group", "fastmath", "unchecked");

  /** The order in which they are offered. */
  private enum Rank {
    ARGUMENT,
    LOCAL,
    GLOBAL,
    BUILTIN,
    KEYWORD
  }

  private final Caret caret;
  private final List<CompletionItem> items = new ArrayList<>();

  private Completions(Caret caret) {
    this.caret = caret;
  }

  static List<CompletionItem> at(Caret caret) {
    Completions completions = new Completions(caret);
    if (!caret.isInText()) {
      completions.after(caret.word() < 0 ? caret.before() : caret.word() - 1);
    }
    return completions.items;
  }

  /** {@code last} is the index of the token before the word. */
  private void after(int last) {
    if (caret.is(last, ".")) {
      members(last);
    } else if (caret.is(last, "@") && (last == 0 || caret.is(last - 1, Token.Kind.NEWLINE))) {
      ATTRIBUTES.forEach(name -> add(name, CompletionItemKind.Keyword, Rank.KEYWORD));
    } else if (!caret.is(last, "fn") && !caret.is(last, "kernel") && !caret.is(last, "as")) {
      caret.file().visibleAt(caret.offset()).forEach(this::add);
      PartialInput.keywords().forEach(word -> add(word, CompletionItemKind.Keyword, Rank.KEYWORD));
      OpenCall call = OpenCall.around(caret);
      if (call != null
          && (caret.is(last, "(") || caret.is(last, ",") || caret.is(last, Token.Kind.NEWLINE))) {
        call.headings().stream()
            .flatMap(heading -> heading.names().stream().skip(call.position()))
            .filter(name -> !name.endsWith("..."))
            .forEach(name -> add(name + "=", CompletionItemKind.Property, Rank.ARGUMENT));
      }
    }
  }

  /** A value of which nothing is known is most likely an array. */
  private void members(int dot) {
    Map<String, ? extends Meaning> ofModule = caret.membersBefore(dot);
    if (ofModule != null) {
      ofModule.forEach(this::add);
    } else if (caret.meaning(dot - 1) instanceof Symbol symbol
        && symbol.value() instanceof Expr.RecordOf record) {
      record.names().forEach(name -> add(name, CompletionItemKind.Field, Rank.LOCAL));
    } else {
      MemberNode.ARRAY_MEMBERS.forEach(name -> add(name, CompletionItemKind.Field, Rank.LOCAL));
      for (String name : Predeclared.globalNames()) {
        Predeclared method = Predeclared.method(name);
        if (method != null) {
          add(name, method);
        }
      }
    }
  }

  private void add(String name, Meaning meaning) {
    CompletionItem item =
        switch (meaning) {
          case Predeclared builtin -> add(name, kind(builtin), Rank.BUILTIN);
          case Symbol symbol ->
              add(name, kind(symbol), symbol.isGlobal() ? Rank.GLOBAL : Rank.LOCAL);
        };
    if (meaning instanceof Predeclared builtin) {
      item.setDetail(builtin.declarations().getLast().usage());
    }
    if (meaning instanceof Predeclared
        || (meaning instanceof Symbol symbol && symbol.definition() != null)) {
      item.setDocumentation(Descriptions.of(meaning, ""));
    }
  }

  private CompletionItem add(String label, CompletionItemKind kind, Rank rank) {
    CompletionItem item = new CompletionItem(label);
    item.setKind(kind);
    item.setSortText(rank.ordinal() + label);
    items.add(item);
    return item;
  }

  private static CompletionItemKind kind(Predeclared builtin) {
    if (builtin.isFunction()) {
      return builtin.isType() ? CompletionItemKind.Class : CompletionItemKind.Function;
    }
    return builtin.isModule() ? CompletionItemKind.Module : CompletionItemKind.Constant;
  }

  private static CompletionItemKind kind(Symbol symbol) {
    return switch (symbol.kind()) {
      case FUNCTION, KERNEL -> CompletionItemKind.Function;
      case MODULE -> CompletionItemKind.Module;
      case CONSTANT -> CompletionItemKind.Constant;
      case PARAMETER, VARIABLE -> CompletionItemKind.Variable;
    };
  }
}
