package dev.heddle.editor.lsp;

import dev.heddle.editor.analysis.Analysis;
import dev.heddle.editor.format.Formatter;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.ParsedSource;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.eclipse.lsp4j.CompletionItem;
import org.eclipse.lsp4j.CompletionList;
import org.eclipse.lsp4j.CompletionParams;
import org.eclipse.lsp4j.DefinitionParams;
import org.eclipse.lsp4j.DidChangeConfigurationParams;
import org.eclipse.lsp4j.DidChangeTextDocumentParams;
import org.eclipse.lsp4j.DidChangeWatchedFilesParams;
import org.eclipse.lsp4j.DidChangeWorkspaceFoldersParams;
import org.eclipse.lsp4j.DidCloseTextDocumentParams;
import org.eclipse.lsp4j.DidOpenTextDocumentParams;
import org.eclipse.lsp4j.DidSaveTextDocumentParams;
import org.eclipse.lsp4j.DocumentFormattingParams;
import org.eclipse.lsp4j.DocumentHighlight;
import org.eclipse.lsp4j.DocumentHighlightParams;
import org.eclipse.lsp4j.DocumentSymbol;
import org.eclipse.lsp4j.DocumentSymbolParams;
import org.eclipse.lsp4j.Hover;
import org.eclipse.lsp4j.HoverParams;
import org.eclipse.lsp4j.Location;
import org.eclipse.lsp4j.LocationLink;
import org.eclipse.lsp4j.PrepareRenameDefaultBehavior;
import org.eclipse.lsp4j.PrepareRenameParams;
import org.eclipse.lsp4j.PrepareRenameResult;
import org.eclipse.lsp4j.Range;
import org.eclipse.lsp4j.ReferenceParams;
import org.eclipse.lsp4j.RenameParams;
import org.eclipse.lsp4j.SemanticTokens;
import org.eclipse.lsp4j.SemanticTokensParams;
import org.eclipse.lsp4j.SignatureHelp;
import org.eclipse.lsp4j.SignatureHelpParams;
import org.eclipse.lsp4j.SymbolInformation;
import org.eclipse.lsp4j.TextDocumentContentChangeEvent;
import org.eclipse.lsp4j.TextDocumentIdentifier;
import org.eclipse.lsp4j.TextDocumentItem;
import org.eclipse.lsp4j.TextDocumentPositionParams;
import org.eclipse.lsp4j.TextEdit;
import org.eclipse.lsp4j.VersionedTextDocumentIdentifier;
import org.eclipse.lsp4j.WorkspaceEdit;
import org.eclipse.lsp4j.WorkspaceSymbol;
import org.eclipse.lsp4j.WorkspaceSymbolParams;
import org.eclipse.lsp4j.jsonrpc.ResponseErrorException;
import org.eclipse.lsp4j.jsonrpc.messages.Either;
import org.eclipse.lsp4j.jsonrpc.messages.Either3;
import org.eclipse.lsp4j.jsonrpc.messages.ResponseError;
import org.eclipse.lsp4j.jsonrpc.messages.ResponseErrorCode;
import org.eclipse.lsp4j.services.TextDocumentService;
import org.eclipse.lsp4j.services.WorkspaceService;
import org.jspecify.annotations.Nullable;

/** Hands each message about a document or the workspace to the server's thread. */
final class Requests implements TextDocumentService, WorkspaceService {
  /** A {@link HeddleError} from it is a refusal, with the reason. */
  private interface Answer<T extends @Nullable Object> {
    T get() throws IOException;
  }

  private final Documents documents;
  private final Navigation navigation;
  private final Executor thread;

  Requests(Documents documents, Executor thread) {
    this.documents = documents;
    this.navigation = new Navigation(documents);
    this.thread = thread;
  }

  private <T extends @Nullable Object> CompletableFuture<T> answer(Answer<T> answer) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return answer.get();
          } catch (HeddleError | IOException e) {
            throw new ResponseErrorException(
                new ResponseError(ResponseErrorCode.RequestFailed, e.getMessage(), null));
          }
        },
        thread);
  }

  private Analysis file(TextDocumentIdentifier document) throws IOException {
    return documents.analysis(document.getUri());
  }

  private Caret caret(TextDocumentPositionParams params) throws IOException {
    Analysis file = file(params.getTextDocument());
    return new Caret(file, Positions.offset(file.parsed().source(), params.getPosition()));
  }

  /** For an answer about other files, which may have changed on disk. */
  private Caret freshCaret(TextDocumentPositionParams params) throws IOException {
    documents.project().refresh();
    return caret(params);
  }

  @Override
  public void didOpen(DidOpenTextDocumentParams params) {
    TextDocumentItem item = params.getTextDocument();
    thread.execute(() -> documents.edit(item.getUri(), item.getVersion(), item.getText()));
  }

  @Override
  public void didChange(DidChangeTextDocumentParams params) {
    VersionedTextDocumentIdentifier document = params.getTextDocument();
    for (TextDocumentContentChangeEvent whole : params.getContentChanges()) {
      thread.execute(
          () -> documents.edit(document.getUri(), document.getVersion(), whole.getText()));
    }
  }

  @Override
  public void didClose(DidCloseTextDocumentParams params) {
    thread.execute(() -> documents.close(params.getTextDocument().getUri()));
  }

  @Override
  public void didSave(DidSaveTextDocumentParams params) {
    thread.execute(documents::refresh);
  }

  @Override
  public void didChangeWatchedFiles(DidChangeWatchedFilesParams params) {
    thread.execute(documents::refresh);
  }

  /** There are no settings. */
  @Override
  public void didChangeConfiguration(DidChangeConfigurationParams params) {}

  @Override
  public void didChangeWorkspaceFolders(DidChangeWorkspaceFoldersParams params) {
    thread.execute(() -> {
      params.getEvent().getRemoved().forEach(folder -> documents.removeRoot(folder.getUri()));
      params.getEvent().getAdded().forEach(folder -> documents.addRoot(folder.getUri()));
    });
  }

  @Override
  public CompletableFuture<Either<List<CompletionItem>, CompletionList>> completion(
      CompletionParams params) {
    return answer(() -> Either.forLeft(Completions.at(caret(params))));
  }

  @Override
  public CompletableFuture<@Nullable Hover> hover(HoverParams params) {
    return this.<@Nullable Hover>answer(() -> Descriptions.hover(caret(params)));
  }

  @Override
  public CompletableFuture<@Nullable SignatureHelp> signatureHelp(SignatureHelpParams params) {
    return this.<@Nullable SignatureHelp>answer(() -> {
      OpenCall call = OpenCall.around(caret(params));
      return call == null ? null : call.help();
    });
  }

  @Override
  public CompletableFuture<Either<List<? extends Location>, List<? extends LocationLink>>>
      definition(DefinitionParams params) {
    return answer(() -> Either.forLeft(navigation.definition(freshCaret(params))));
  }

  @Override
  public CompletableFuture<List<? extends Location>> references(ReferenceParams params) {
    return answer(() ->
        navigation.references(freshCaret(params), params.getContext().isIncludeDeclaration()));
  }

  @Override
  public CompletableFuture<List<? extends DocumentHighlight>> documentHighlight(
      DocumentHighlightParams params) {
    return answer(() -> Navigation.highlights(caret(params)));
  }

  @Override
  public CompletableFuture<Either3<Range, PrepareRenameResult, PrepareRenameDefaultBehavior>>
      prepareRename(PrepareRenameParams params) {
    return answer(
        () -> Either3.forFirst(Positions.range(Navigation.renamed(caret(params)).span())));
  }

  @Override
  public CompletableFuture<WorkspaceEdit> rename(RenameParams params) {
    return answer(() -> navigation.rename(freshCaret(params), params.getNewName()));
  }

  @Override
  @SuppressWarnings("deprecation") // The protocol's older form stands in the type.
  public CompletableFuture<List<Either<SymbolInformation, DocumentSymbol>>> documentSymbol(
      DocumentSymbolParams params) {
    return answer(() ->
        Outline.of(file(params.getTextDocument())).stream()
            .map(Either::<SymbolInformation, DocumentSymbol>forRight)
            .toList());
  }

  @Override
  @SuppressWarnings("deprecation") // Likewise.
  public CompletableFuture<
          Either<List<? extends SymbolInformation>, List<? extends WorkspaceSymbol>>>
      symbol(WorkspaceSymbolParams params) {
    return answer(() -> Either.forRight(navigation.globals(params.getQuery())));
  }

  @Override
  public CompletableFuture<SemanticTokens> semanticTokensFull(SemanticTokensParams params) {
    return answer(() -> Highlighting.of(file(params.getTextDocument())));
  }

  @Override
  public CompletableFuture<List<? extends TextEdit>> formatting(DocumentFormattingParams params) {
    return answer(() -> edits(file(params.getTextDocument()).parsed()));
  }

  private static List<TextEdit> edits(ParsedSource parsed) {
    if (!parsed.errors().isEmpty()) {
      Span at = Objects.requireNonNull(parsed.errors().getFirst().span());
      throw HeddleError.rule("cannot format: there is a syntax error at " + at.place());
    }
    String text = parsed.source().text();
    String formatted = Formatter.format(parsed);
    Range all = Positions.range(new Span(parsed.source(), 0, text.length()));
    return formatted.equals(text) ? List.of() : List.of(new TextEdit(all, formatted));
  }
}
