package dev.heddle.editor.lsp;

import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.eclipse.lsp4j.ClientCapabilities;
import org.eclipse.lsp4j.CompletionOptions;
import org.eclipse.lsp4j.DidChangeWatchedFilesCapabilities;
import org.eclipse.lsp4j.DidChangeWatchedFilesRegistrationOptions;
import org.eclipse.lsp4j.FileSystemWatcher;
import org.eclipse.lsp4j.InitializeParams;
import org.eclipse.lsp4j.InitializeResult;
import org.eclipse.lsp4j.InitializedParams;
import org.eclipse.lsp4j.Registration;
import org.eclipse.lsp4j.RegistrationParams;
import org.eclipse.lsp4j.RenameOptions;
import org.eclipse.lsp4j.SemanticTokensWithRegistrationOptions;
import org.eclipse.lsp4j.ServerCapabilities;
import org.eclipse.lsp4j.ServerInfo;
import org.eclipse.lsp4j.SetTraceParams;
import org.eclipse.lsp4j.SignatureHelpOptions;
import org.eclipse.lsp4j.TextDocumentSyncKind;
import org.eclipse.lsp4j.TextDocumentSyncOptions;
import org.eclipse.lsp4j.WorkspaceClientCapabilities;
import org.eclipse.lsp4j.WorkspaceFoldersOptions;
import org.eclipse.lsp4j.WorkspaceServerCapabilities;
import org.eclipse.lsp4j.jsonrpc.Launcher;
import org.eclipse.lsp4j.jsonrpc.messages.Either;
import org.eclipse.lsp4j.launch.LSPLauncher;
import org.eclipse.lsp4j.services.LanguageClient;
import org.eclipse.lsp4j.services.LanguageServer;
import org.eclipse.lsp4j.services.TextDocumentService;
import org.eclipse.lsp4j.services.WorkspaceService;
import org.jspecify.annotations.Nullable;

/**
 * Speaks the Language Server Protocol. One thread does all the work, in the order of the messages,
 * and checks the open files whenever none is waiting.
 */
public final class HeddleServer implements LanguageServer {
  private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
  private final Documents documents = new Documents();
  private final Requests requests = new Requests(documents, tasks::add);
  private final LanguageClient client;
  private final Launcher<LanguageClient> connection;
  private boolean watchesFiles;
  private boolean isShutDown;
  private boolean hasEnded;

  private HeddleServer(InputStream in, OutputStream out) {
    connection =
        new LSPLauncher.Builder<LanguageClient>()
            .setLocalService(this)
            .setRemoteInterface(LanguageClient.class)
            .setInput(in)
            .setOutput(out)
            .setExecutorService(
                Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory()))
            .create();
    client = connection.getRemoteProxy();
  }

  /** Returns the exit status, once the client has gone. Call it on a {@link DeepStack}. */
  public static int serve(InputStream in, OutputStream out) {
    return new HeddleServer(in, out).work();
  }

  private int work() {
    Future<Void> listening = connection.startListening();
    Thread.ofPlatform().daemon().start(() -> exitAfter(listening));
    while (!hasEnded) {
      try {
        if (tasks.isEmpty() && documents.hasUnchecked()) {
          documents.checkNext(client::publishDiagnostics);
        } else {
          tasks.take().run();
        }
      } catch (InterruptedException _) {
        hasEnded = true;
      } catch (RuntimeException e) {
        reportBug(e);
      }
    }
    return isShutDown ? 0 : 1;
  }

  private void exitAfter(Future<Void> listening) {
    try {
      listening.get();
    } catch (InterruptedException | ExecutionException e) {
      reportBug(e);
    }
    exit();
  }

  /** Editors keep the error stream as the server's log. */
  private static void reportBug(Exception e) {
    Logger.getLogger("heddle").log(Level.SEVERE, "this is a bug in Heddle, not in your program", e);
  }

  @Override
  @SuppressWarnings("deprecation") // Some clients send only the root.
  public CompletableFuture<InitializeResult> initialize(InitializeParams params) {
    return CompletableFuture.supplyAsync(
        () -> {
          if (params.getWorkspaceFolders() != null) {
            params.getWorkspaceFolders().forEach(folder -> documents.addRoot(folder.getUri()));
          } else if (params.getRootUri() != null) {
            documents.addRoot(params.getRootUri());
          }
          watchesFiles =
              Optional.ofNullable(params.getCapabilities())
                  .map(ClientCapabilities::getWorkspace)
                  .map(WorkspaceClientCapabilities::getDidChangeWatchedFiles)
                  .map(DidChangeWatchedFilesCapabilities::getDynamicRegistration)
                  .orElse(false);
          return new InitializeResult(capabilities(), new ServerInfo("heddle"));
        },
        tasks::add);
  }

  private static ServerCapabilities capabilities() {
    TextDocumentSyncOptions sync = new TextDocumentSyncOptions();
    sync.setOpenClose(true);
    sync.setChange(TextDocumentSyncKind.Full);
    sync.setSave(true);
    WorkspaceFoldersOptions folders = new WorkspaceFoldersOptions();
    folders.setSupported(true);
    folders.setChangeNotifications(true);
    ServerCapabilities all = new ServerCapabilities();
    all.setTextDocumentSync(sync);
    all.setWorkspace(new WorkspaceServerCapabilities(folders));
    all.setCompletionProvider(new CompletionOptions(false, List.of(".")));
    all.setHoverProvider(true);
    all.setSignatureHelpProvider(new SignatureHelpOptions(List.of("(", ","), List.of("=")));
    all.setDefinitionProvider(true);
    all.setReferencesProvider(true);
    all.setDocumentHighlightProvider(true);
    all.setRenameProvider(new RenameOptions(true));
    all.setDocumentSymbolProvider(true);
    all.setWorkspaceSymbolProvider(true);
    all.setSemanticTokensProvider(
        new SemanticTokensWithRegistrationOptions(Highlighting.legend(), true));
    all.setDocumentFormattingProvider(true);
    return all;
  }

  /** An imported file may change outside the editor. */
  @Override
  public void initialized(InitializedParams params) {
    tasks.add(() -> {
      if (watchesFiles) {
        Registration watch =
            new Registration(
                "sources",
                "workspace/didChangeWatchedFiles",
                new DidChangeWatchedFilesRegistrationOptions(
                    List.of(new FileSystemWatcher(Either.forLeft("**/*.hed")))));
        var _ = client.registerCapability(new RegistrationParams(List.of(watch)));
      }
    });
  }

  @Override
  public void setTrace(SetTraceParams params) {}

  @Override
  public CompletableFuture<@Nullable Object> shutdown() {
    return CompletableFuture.<@Nullable Object>supplyAsync(
        () -> {
          isShutDown = true;
          return null;
        },
        tasks::add);
  }

  @Override
  public void exit() {
    tasks.add(() -> hasEnded = true);
  }

  @Override
  public TextDocumentService getTextDocumentService() {
    return requests;
  }

  @Override
  public WorkspaceService getWorkspaceService() {
    return requests;
  }
}
