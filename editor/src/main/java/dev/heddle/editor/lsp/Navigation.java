package dev.heddle.editor.lsp;

import dev.heddle.editor.analysis.Analysis;
import dev.heddle.editor.analysis.Meaning;
import dev.heddle.editor.analysis.Occurrence;
import dev.heddle.editor.analysis.Renaming;
import dev.heddle.editor.analysis.Symbol;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.eclipse.lsp4j.DocumentHighlight;
import org.eclipse.lsp4j.DocumentHighlightKind;
import org.eclipse.lsp4j.Location;
import org.eclipse.lsp4j.TextEdit;
import org.eclipse.lsp4j.WorkspaceEdit;
import org.eclipse.lsp4j.WorkspaceSymbol;
import org.eclipse.lsp4j.jsonrpc.messages.Either;

/** Answers the questions about where a name is defined and used. */
record Navigation(Documents documents) {
  private Location location(Span span) {
    return new Location(documents.uriOf(span.source()), Positions.range(span));
  }

  List<Location> definition(Caret caret) {
    if (caret.meaning(caret.word()) instanceof Symbol symbol) {
      return List.of(location(symbol.span()));
    }
    for (Analysis.Imported imported : caret.file().imports()) {
      Span span = imported.statement().span();
      if (imported.file() != null
          && span.start() <= caret.offset()
          && caret.offset() <= span.end()) {
        return List.of(location(new Span(imported.file().parsed().source(), 0, 0)));
      }
    }
    return List.of();
  }

  List<Location> references(Caret caret, boolean withDeclaration) throws IOException {
    Meaning meaning = caret.meaning(caret.word());
    if (meaning == null) {
      return List.of();
    }
    String word = caret.tokens().get(caret.word()).text();
    List<Location> found = new ArrayList<>();
    for (Analysis file : documents.project().users(meaning, documents.files(), Set.of(word))) {
      String uri = documents.uriOf(file.parsed().source());
      for (Occurrence each : file.occurrences()) {
        if (each.meaning().equals(meaning)
            && (withDeclaration
                || !(meaning instanceof Symbol symbol && symbol.span().equals(each.span())))) {
          found.add(new Location(uri, Positions.range(each.span())));
        }
      }
    }
    return found;
  }

  static List<DocumentHighlight> highlights(Caret caret) {
    Meaning meaning = caret.meaning(caret.word());
    return caret.file().occurrences().stream()
        .filter(each -> each.meaning().equals(meaning))
        .map(each ->
            new DocumentHighlight(
                Positions.range(each.span()),
                each.assigns() ? DocumentHighlightKind.Write : DocumentHighlightKind.Read))
        .toList();
  }

  /** Throws unless it is on a name that the program declares. */
  static Occurrence renamed(Caret caret) {
    Occurrence at = caret.file().occurrenceAt(caret.offset());
    if (at == null || !(at.meaning() instanceof Symbol)) {
      throw HeddleError.rule(
          at == null
              ? "only a variable, a parameter, a function or a kernel can be renamed"
              : "`" + at.meaning().name() + "` is a builtin, and cannot be renamed");
    }
    return at;
  }

  WorkspaceEdit rename(Caret caret, String newName) throws IOException {
    Symbol symbol = (Symbol) renamed(caret).meaning();
    Map<SourceText, List<TextEdit>> edits = new LinkedHashMap<>();
    for (Span place : Renaming.places(documents.project(), documents.files(), symbol, newName)) {
      edits
          .computeIfAbsent(place.source(), _ -> new ArrayList<>())
          .add(new TextEdit(Positions.range(place), newName));
    }
    Map<String, List<TextEdit>> byUri = new LinkedHashMap<>();
    edits.forEach((source, list) -> byUri.put(documents.uriOf(source), list));
    return new WorkspaceEdit(byUri);
  }

  /** Those of all files whose names hold the query, in any case. */
  List<WorkspaceSymbol> globals(String query) throws IOException {
    String wanted = query.toLowerCase(Locale.ROOT);
    Predicate<String> matches = text -> text.toLowerCase(Locale.ROOT).contains(wanted);
    documents.project().refresh();
    List<WorkspaceSymbol> found = new ArrayList<>();
    for (Analysis file : documents.project().matching(documents.files(), matches)) {
      String uri = documents.uriOf(file.parsed().source());
      for (Symbol symbol : file.symbols()) {
        if (symbol.isGlobal() && matches.test(symbol.name())) {
          Location location = new Location(uri, Positions.range(symbol.span()));
          found.add(
              new WorkspaceSymbol(symbol.name(), Outline.kind(symbol), Either.forLeft(location)));
        }
      }
    }
    return found;
  }
}
