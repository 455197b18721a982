package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import dev.heddle.launcher.Command;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.eclipse.lsp4j.ClientCapabilities;
import org.eclipse.lsp4j.DidChangeTextDocumentParams;
import org.eclipse.lsp4j.DidOpenTextDocumentParams;
import org.eclipse.lsp4j.InitializeParams;
import org.eclipse.lsp4j.InitializedParams;
import org.eclipse.lsp4j.Location;
import org.eclipse.lsp4j.MessageActionItem;
import org.eclipse.lsp4j.MessageParams;
import org.eclipse.lsp4j.Position;
import org.eclipse.lsp4j.PublishDiagnosticsParams;
import org.eclipse.lsp4j.Range;
import org.eclipse.lsp4j.ServerCapabilities;
import org.eclipse.lsp4j.ShowMessageRequestParams;
import org.eclipse.lsp4j.TextDocumentContentChangeEvent;
import org.eclipse.lsp4j.TextDocumentIdentifier;
import org.eclipse.lsp4j.TextDocumentItem;
import org.eclipse.lsp4j.VersionedTextDocumentIdentifier;
import org.eclipse.lsp4j.WorkspaceFolder;
import org.eclipse.lsp4j.launch.LSPLauncher;
import org.eclipse.lsp4j.services.LanguageClient;
import org.eclipse.lsp4j.services.LanguageServer;
import org.eclipse.lsp4j.services.TextDocumentService;

/** An editor's end of {@code heddle lsp}, which runs in this JVM. */
final class LspClient implements LanguageClient, AutoCloseable {
  private final Path folder;
  private final BlockingQueue<PublishDiagnosticsParams> published = new LinkedBlockingQueue<>();
  private final Pipe toServer = Pipe.open();
  private final Pipe toClient = Pipe.open();
  private final CompletableFuture<Integer> status;
  private final Map<String, String> texts = new HashMap<>();
  private int version;
  final LanguageServer server;
  final ServerCapabilities capabilities;
  final TextDocumentService documents;

  LspClient(Path folder) throws IOException {
    this.folder = folder;
    status =
        CompletableFuture.supplyAsync(
            () ->
                Command.run(
                    new String[] {"lsp"},
                    Channels.newInputStream(toServer.source()),
                    Channels.newOutputStream(toClient.sink()),
                    System.err),
            Thread.ofPlatform().daemon()::start);
    var launcher =
        LSPLauncher.createClientLauncher(
            this,
            Channels.newInputStream(toClient.source()),
            Channels.newOutputStream(toServer.sink()));
    launcher.startListening();
    server = launcher.getRemoteProxy();
    documents = server.getTextDocumentService();
    InitializeParams params = new InitializeParams();
    params.setCapabilities(new ClientCapabilities());
    params.setWorkspaceFolders(List.of(new WorkspaceFolder(folder.toUri().toString(), "")));
    capabilities = server.initialize(params).join().getCapabilities();
    server.initialized(new InitializedParams());
  }

  TextDocumentIdentifier id(String name) {
    return new TextDocumentIdentifier(
        name.contains(":") ? name : folder.resolve(name).toUri().toString());
  }

  /** Opens or changes a document, and gives the place of the {@code ‸} in the text, if any. */
  Position type(String name, String marked) {
    String text = marked.replace("‸", "");
    String uri = id(name).getUri();
    version++;
    if (texts.put(uri, text) == null) {
      documents.didOpen(
          new DidOpenTextDocumentParams(new TextDocumentItem(uri, "heddle", version, text)));
    } else {
      documents.didChange(
          new DidChangeTextDocumentParams(
              new VersionedTextDocumentIdentifier(uri, version),
              List.of(new TextDocumentContentChangeEvent(text))));
    }
    String[] lines = marked.substring(0, Math.max(0, marked.indexOf('‸'))).split("\r\n|[\r\n]", -1);
    return new Position(lines.length - 1, lines[lines.length - 1].length());
  }

  /** Waits until the document's diagnostics are these, each as its range and first line. */
  void expectDiagnostics(String name, String... expected) throws InterruptedException {
    List<String> last = null;
    while (!List.of(expected).equals(last)) {
      PublishDiagnosticsParams next = published.poll(60, TimeUnit.SECONDS);
      assertNotNull(next, "the last diagnostics were " + last);
      if (next.getUri().equals(id(name).getUri())) {
        last =
            next.getDiagnostics().stream()
                .map(each ->
                    text(each.getRange()) + " " + each.getMessage().getLeft().split("\n")[0])
                .toList();
      }
    }
  }

  static String text(Range range) {
    return "%d:%d-%d"
        .formatted(
            range.getStart().getLine(),
            range.getStart().getCharacter(),
            range.getEnd().getCharacter());
  }

  String text(Location location) {
    return folder.relativize(Path.of(URI.create(location.getUri())))
        + ":"
        + text(location.getRange());
  }

  @Override
  public void publishDiagnostics(PublishDiagnosticsParams params) {
    published.add(params);
  }

  @Override
  public void telemetryEvent(Object event) {}

  @Override
  public void showMessage(MessageParams message) {}

  @Override
  public CompletableFuture<MessageActionItem> showMessageRequest(ShowMessageRequestParams request) {
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public void logMessage(MessageParams message) {}

  @Override
  public void close() throws IOException {
    server.shutdown().join();
    server.exit();
    assertEquals(0, status.join());
    toServer.sink().close();
    toClient.sink().close();
  }
}
