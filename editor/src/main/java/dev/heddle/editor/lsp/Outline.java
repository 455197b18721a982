package dev.heddle.editor.lsp;

import dev.heddle.editor.analysis.Analysis;
import dev.heddle.editor.analysis.Symbol;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.Stmt;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.eclipse.lsp4j.DocumentSymbol;
import org.eclipse.lsp4j.SymbolKind;

/** A file's globals, and the functions inside its functions. */
final class Outline {
  private record Open(int end, List<DocumentSymbol> children) {}

  private Outline() {}

  static List<DocumentSymbol> of(Analysis file) {
    List<DocumentSymbol> top = new ArrayList<>();
    Deque<Open> around = new ArrayDeque<>(List.of(new Open(Integer.MAX_VALUE, top)));
    for (Symbol symbol : file.symbols()) {
      Stmt statement = symbol.statement();
      if (statement == null || !(symbol.isGlobal() || symbol.definition() != null)) {
        continue;
      }
      while (around.getFirst().end <= symbol.span().start()) {
        around.pop();
      }
      // The range must hold the name, and that of a loop's variable is not the loop.
      boolean isWhole =
          symbol.kind() != Symbol.Kind.VARIABLE
              && statement.span().start() <= symbol.span().start();
      Span whole = isWhole ? statement.span() : symbol.span();
      DocumentSymbol entry =
          new DocumentSymbol(
              symbol.name(), kind(symbol), Positions.range(whole), Positions.range(symbol.span()));
      around.getFirst().children.add(entry);
      if (statement instanceof Stmt.Define) {
        entry.setDetail(Descriptions.line(symbol));
        entry.setChildren(new ArrayList<>());
        around.push(new Open(whole.end(), entry.getChildren()));
      }
    }
    return top;
  }

  static SymbolKind kind(Symbol symbol) {
    return switch (symbol.kind()) {
      case FUNCTION, KERNEL -> SymbolKind.Function;
      case MODULE -> SymbolKind.Module;
      case CONSTANT -> SymbolKind.Constant;
      case PARAMETER, VARIABLE -> SymbolKind.Variable;
    };
  }
}
