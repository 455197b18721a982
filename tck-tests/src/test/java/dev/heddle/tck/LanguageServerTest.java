package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.eclipse.lsp4j.CompletionItem;
import org.eclipse.lsp4j.CompletionParams;
import org.eclipse.lsp4j.DefinitionParams;
import org.eclipse.lsp4j.DidCloseTextDocumentParams;
import org.eclipse.lsp4j.DocumentFormattingParams;
import org.eclipse.lsp4j.DocumentHighlightParams;
import org.eclipse.lsp4j.DocumentSymbol;
import org.eclipse.lsp4j.DocumentSymbolParams;
import org.eclipse.lsp4j.FormattingOptions;
import org.eclipse.lsp4j.Hover;
import org.eclipse.lsp4j.HoverParams;
import org.eclipse.lsp4j.Location;
import org.eclipse.lsp4j.Position;
import org.eclipse.lsp4j.Range;
import org.eclipse.lsp4j.ReferenceContext;
import org.eclipse.lsp4j.ReferenceParams;
import org.eclipse.lsp4j.RenameParams;
import org.eclipse.lsp4j.SemanticTokensParams;
import org.eclipse.lsp4j.SignatureHelp;
import org.eclipse.lsp4j.SignatureHelpParams;
import org.eclipse.lsp4j.SignatureInformation;
import org.eclipse.lsp4j.TextDocumentIdentifier;
import org.eclipse.lsp4j.TextEdit;
import org.eclipse.lsp4j.WorkspaceSymbolParams;
import org.eclipse.lsp4j.jsonrpc.ResponseErrorException;
import org.eclipse.lsp4j.jsonrpc.messages.ResponseErrorCode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code heddle lsp}, request by request. {@code ‸} marks the cursor. */
class LanguageServerTest {
  private static final String LIB =
      """
      const N = 3
      # Multiplies <b>```
      fn scale(x, by=2) { return x * by }
      kernel fill[i](write a: [n],   # out
                     v=max(1, 2)) { a[i] = v * n }
      """;

  @TempDir private Path temporary;
  private Path folder;
  private LspClient client;
  private TextDocumentIdentifier main;

  @BeforeEach
  void start() throws IOException {
    folder = Files.createDirectory(temporary.toRealPath().resolve("a+b %41 é"));
    Files.writeString(folder.resolve("lib.hed"), "\uFEFF" + LIB.replace("\n", "\r\n"));
    client = new LspClient(folder);
    main = client.id("main.hed");
  }

  @AfterEach
  void stop() throws IOException {
    client.close();
  }

  private Position type(String text) {
    return client.type("main.hed", text.replace('↵', '\n'));
  }

  @Test
  void diagnosticsFollowTheTextAndTheImports() throws InterruptedException {
    type("import \"lib.hed\"\r\n𝑥 = \"😀\"; print(𝑥, 𝑦, N)\r\nprint(");
    client.expectDiagnostics(
        "main.hed", "1:21-23 `𝑦` is not defined", "2:5-6 this `(` has no closing `)`");
    type("import \"lib.hed\"\nprint(N)");
    client.expectDiagnostics("main.hed");
    client.type("lib.hed", "M = oops");
    client.expectDiagnostics(
        "main.hed", "1:6-7 `N` is not defined", "0:0-16 in lib.hed:1: `oops` is not defined");
    client.documents.didClose(new DidCloseTextDocumentParams(client.id("lib.hed")));
    client.expectDiagnostics("lib.hed");
    client.expectDiagnostics("main.hed");
    client.type("untitled:Untitled-1", "nope");
    client.expectDiagnostics("untitled:Untitled-1", "0:0-4 `nope` is not defined");
  }

  @Test
  void itRunsNothing() throws InterruptedException, IOException {
    Path written = folder.resolve("written.txt");
    Files.writeString(folder.resolve("lib.hed"), "write_text(\"" + written + "\", \"\")");
    type("import \"lib.hed\"\nwhile true { }\nnope");
    client.expectDiagnostics("main.hed", "2:0-4 `nope` is not defined");
    assertFalse(Files.exists(written));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '§',
      textBlock =
          """
          g = 1; fn f(width) { own = 1; ‸ }           ¦ g f width own zeros while ¦ solve
          fn f(width) { own = 1 }‸                    ¦ f                         ¦ width own
          fn f(width) {↵    own = sum(wi‸↵}           ¦ width own                 ¦ wi
          fn f(width {↵    ‸↵}                        ¦ width                     ¦ solve
          kernel k[i](a: [n]) { map(v => ‸v, a) }     ¦ i a n v                   ¦ solve
          kernel k(a) { ‸ }                           ¦ a                         ¦ element_id
          import "lib.hed"; ‸                         ¦ scale N fill              ¦ by
          import "lib.hed" as lib; x = lib.‸          ¦ scale N fill              ¦ zeros
          import "lib.hed"; scale(1, ‸)               ¦ by= N                     ¦ x=
          linalg.so‸                                  ¦ solve svd                 ¦ fft zeros
          a = zeros(3); a.‸                           ¦ shape T sum               ¦ pi while
          r = {dt: 1}; f"😀{r.‸}"                     ¦ dt                        ¦ shape
          @‸                                          ¦ fastmath                  ¦ zeros
          x = 1 # ze‸                                 ¦                           ¦ zeros
          x = "ze‸"                                   ¦                           ¦ zeros
          x = 1.‸                                     ¦                           ¦ zeros shape
          """)
  void completion(String text, String offered, String withheld) {
    List<String> labels =
        client
            .documents
            .completion(new CompletionParams(main, type(text)))
            .join()
            .getLeft()
            .stream()
            .map(CompletionItem::getLabel)
            .toList();
    for (String word : offered == null ? new String[0] : offered.split(" ")) {
      assertTrue(labels.contains(word), word);
    }
    for (String word : withheld.split(" ")) {
      assertFalse(labels.contains(word), word);
    }
  }

  private String hover(String text) {
    Hover hover = client.documents.hover(new HoverParams(main, type(text))).join();
    return hover == null ? "" : hover.getContents().getRight().getValue();
  }

  @Test
  void hoverShowsTheDeclaration() {
    assertTrue(
        hover("\"😀\"; zer‸os(3)")
            .startsWith(
                "```heddle\nzeros(shape, dtype=f64)\n```\n\nAn array of zeros.\n\n`zeros("));
    assertTrue(hover("linalg.‸solve(").contains("linalg.solve(a, b)"));
    assertTrue(hover("[1].cumsum‸()").contains("running sums"));
    assertEquals(
        "````heddle\n# lib.hed:3\n# Multiplies <b>```\nfn scale(x, by=2)\n````",
        hover("import \"lib.hed\" as lib; lib.sca‸le"));
    assertEquals("```heddle\nzeros = 1\n```", hover("zeros = 1\nzer‸os"));
    assertEquals("", hover("x = 1 ‸+ 2"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      textBlock =
          """
          zeros(‸                                    ¦ zeros(<shape>, dtype=f64)
          zeros((1, ‸2), f32)                        ¦ zeros(<shape>, dtype=f64)
          zeros([1, len(a)],↵    ‸)                  ¦ zeros(shape, <dtype=f64>)
          sum(a, keepdims=‸                          ¦ sum(a, axis?, dtype?, <keepdims=false>)
          a.sum(‸)                                   ¦ sum(a, <axis?>, dtype?, keepdims=false)
          max(1, 2, ‸)                               ¦ max(<values...>)
          max(a, axis=‸)                             ¦ max(a, <axis?>, keepdims=false)
          x = linalg.solve(a, ‸                      ¦ linalg.solve(a, <b>)
          import "lib.hed" as l; l.fill[n[0]](a, ‸)  ¦ kernel fill[i](write a: [n], <v=max(1, 2)>)
          f = (𝑥, b) => b; f(1, ‸                    ¦ f(𝑥, <b>)
          zeros(3)‸                                  ¦
          fn zeros(‸) { }                            ¦
          """)
  void signatureHelp(String text, String expected) {
    SignatureHelp help =
        client.documents.signatureHelp(new SignatureHelpParams(main, type(text))).join();
    String shown = null;
    if (help != null) {
      SignatureInformation signature = help.getSignatures().get(help.getActiveSignature());
      var active = signature.getParameters().get(help.getActiveParameter()).getLabel().getRight();
      shown =
          new StringBuilder(signature.getLabel())
              .insert(active.getSecond(), ">")
              .insert(active.getFirst(), "<")
              .toString();
    }
    assertEquals(expected, shown);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '§',
      textBlock =
          """
          import "lib.hed"; ‸N                            ¦ lib.hed:0:6-7
          import "li‸b.hed"                               ¦ lib.hed:0:0-0
          import "lib.hed" as l; l.scale(1, b‸y=(3))      ¦ lib.hed:2:12-14
          "😀"; x = 1; fn f(x) { return () => ‸x }        ¦ main.hed:0:18-19
          const N = 1; kernel k[i](a: [N, m]) { ‸m }      ¦ main.hed:0:32-33
          const N = 1; kernel k[i](a: [‸N, m]) { }        ¦ main.hed:0:6-7
          sum = ‸sum([1])                                 ¦
          """)
  void definition(String text, String expected) {
    assertEquals(
        Stream.ofNullable(expected).toList(),
        client
            .documents
            .definition(new DefinitionParams(main, type(text)))
            .join()
            .getLeft()
            .stream()
            .map(client::text)
            .toList());
  }

  @Test
  void referencesAndRenameReachFilesThatAreNotOpen() throws IOException {
    Files.createDirectory(folder.resolve("sub"));
    Files.writeString(folder.resolve("sub/via.hed"), "import \"../lib.hed\" as l\n");
    Files.writeString(
        folder.resolve("sub/far.hed"), "import \"via.hed\"\n\"😀\"; l.scale(1, by=3)");
    Files.writeString(folder.resolve("unrelated.hed"), "scale = 1 +");
    Position at = type("import \"lib.hed\"\nfn f(scale) { return scale }\nf\"{sc‸ale(1)} scale\"");
    List<String> places = List.of("lib.hed:2:3-8", "main.hed:2:3-8", "sub/far.hed:1:8-13");
    assertEquals(
        places,
        client
            .documents
            .references(new ReferenceParams(main, at, new ReferenceContext(true)))
            .join()
            .stream()
            .map(client::text)
            .toList());
    assertEquals(places, rename(at, "grow"));
    assertEquals(
        List.of("lib.hed:2:12-14", "lib.hed:2:31-33", "main.hed:0:27-29", "sub/far.hed:1:17-19"),
        rename(type("import \"lib.hed\"; scale(1, ‸by=2)"), "factor"));
    assertEquals(
        List.of("main.hed:0:0-3", "main.hed:0:16-19"),
        rename(type("sum = sum([1]); ‸sum += 1"), "s"));
    assertEquals(
        List.of("main.hed:0:0-5", "main.hed:0:11-15"),
        rename(type("cafe\u0301 = 1; ‸caf\u00e9"), "c"));
  }

  private List<String> rename(Position at, String name) {
    return client
        .documents
        .rename(new RenameParams(main, at, name))
        .join()
        .getChanges()
        .entrySet()
        .stream()
        .flatMap(file ->
            file.getValue().stream().map(edit -> new Location(file.getKey(), edit.getRange())))
        .map(client::text)
        .sorted()
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '§',
      textBlock =
          """
          ‸x = 1                                             ¦ while ¦ not a name
          ‸x = 1                                             ¦ a b   ¦ not a name
          ‸zeros(1)                                          ¦ z     ¦ builtin
          r = {a: 1}; r.‸a                                   ¦ z     ¦ only a variable
          ‸x = 1; y = 2                                      ¦ y     ¦ would change
          ‸x = 1; fn f(y) { return x + y }                   ¦ y     ¦ would change
          fn f(‸x) { return sum(x) }                         ¦ sum   ¦ would change
          const N = 1; fn f(a: [‸m]) { }                     ¦ N     ¦ would change
          import "lib.hed"; ‸x = 1                           ¦ N     ¦ in use
          ‸x = 1; y = (x                                     ¦ z     ¦ syntax error
          fn f(a) { return sum(a) }; ‸sum = f([1])           ¦ z     ¦ only a run
          fn f(‸by) { }; g = f; g(by=1)                      ¦ z     ¦ only a run
          import "lib.hed" as l; m = l; m.N + l.‸N           ¦ z     ¦ only a run
          §# globals: x↵‸x = x + 1§                          ¦ z     ¦ the host
          """)
  void aRenameThatCouldChangeTheProgramIsRefused(String text, String name, String words) {
    Position at = type(text);
    Throwable refusal = assertThrows(CompletionException.class, () -> rename(at, name)).getCause();
    assertTrue(refusal.getMessage().contains(words), refusal.getMessage());
  }

  @Test
  void symbols() {
    type("x = 1\nfn f(a) {\n    b = 1\n    fn g() { }\n}\nconst C = 2; x = 3");
    List<DocumentSymbol> top =
        client.documents.documentSymbol(new DocumentSymbolParams(main)).join().stream()
            .map(each -> each.getRight())
            .toList();
    assertEquals(
        List.of("x Variable", "f Function", "C Constant"),
        top.stream().map(each -> each.getName() + " " + each.getKind()).toList());
    assertEquals(
        List.of("fn g()"),
        top.get(1).getChildren().stream().map(DocumentSymbol::getDetail).toList());
    assertEquals(
        List.of("lib.hed:2:3-8"),
        client
            .server
            .getWorkspaceService()
            .symbol(new WorkspaceSymbolParams("CAL"))
            .join()
            .getRight()
            .stream()
            .map(each -> client.text(each.getLocation().getLeft()))
            .toList());
  }

  @Test
  void semanticTokensCoverTheTextWithoutOverlap() {
    String text = "@fastmath\nkernel k[i](read a: f32) { f\"😀{a.T:>3}#\"; sqrt(2) } # 😀";
    type(text);
    List<Integer> data =
        client.documents.semanticTokensFull(new SemanticTokensParams(main)).join().getData();
    List<String> legend =
        client.capabilities.getSemanticTokensProvider().getLegend().getTokenTypes();
    List<String> tokens = new ArrayList<>();
    for (int k = 0, line = 0, column = 0; k < data.size(); k += 5) {
      line += data.get(k);
      column = data.get(k + 1) + (data.get(k) == 0 ? column : 0);
      String word = text.lines().toList().get(line).substring(column, column + data.get(k + 2));
      tokens.add(word + " " + legend.get(data.get(k + 3)));
    }
    assertEquals(
        "fastmath decorator|kernel keyword|k function|i parameter|read keyword|a parameter|f32 type"
            + "|f\" string|😀{ string|a parameter|T property|:>3} string|#\" string|sqrt function"
            + "|2 number|# 😀 comment",
        String.join("|", tokens));
  }

  @Test
  void formatting() {
    DocumentFormattingParams params =
        new DocumentFormattingParams(main, new FormattingOptions(2, false));
    type("x=1\ny=\"😀\"");
    assertEquals(
        List.of(
            new TextEdit(new Range(new Position(0, 0), new Position(1, 6)), "x = 1\ny = \"😀\"\n")),
        client.documents.formatting(params).join());
    type("x=(");
    Throwable refusal =
        assertThrows(CompletionException.class, client.documents.formatting(params)::join);
    assertTrue(refusal.getMessage().contains("syntax error at main.hed:1"), refusal.getMessage());
  }

  /** {@code -Dheddle.editorMutations=N} tries N. */
  @Test
  void noRequestFailsInAHalfTypedProgram() throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    List<Path> files = Corpus.files();
    for (int k = Integer.getInteger("heddle.editorMutations", 60); k > 0; k--) {
      String mutant =
          new Mutator(Files.readString(files.get(random.nextInt(files.size())))).mutant(random);
      int cut =
          mutant.offsetByCodePoints(
              0, random.nextInt(mutant.codePointCount(0, mutant.length()) + 1));
      int end = mutant.indexOf('\n', cut);
      String rest = end < 0 || k % 3 == 0 ? "" : mutant.substring(k % 3 == 1 ? end : cut);
      String text = mutant.substring(0, cut) + "‸" + rest;
      Position at = client.type("main.hed", text);
      for (CompletableFuture<?> answer :
          List.of(
              client.documents.completion(new CompletionParams(main, at)),
              client.documents.hover(new HoverParams(main, at)),
              client.documents.signatureHelp(new SignatureHelpParams(main, at)),
              client.documents.definition(new DefinitionParams(main, at)),
              client.documents.documentHighlight(new DocumentHighlightParams(main, at)),
              client.documents.rename(new RenameParams(main, at, "renamed")),
              client.documents.documentSymbol(new DocumentSymbolParams(main)),
              client.documents.semanticTokensFull(new SemanticTokensParams(main)))) {
        if (answer.handle((_, e) -> e).join() instanceof ResponseErrorException e) {
          assertEquals(
              ResponseErrorCode.RequestFailed.getValue(),
              e.getResponseError().getCode(),
              text + "\n" + e.getResponseError().getData());
        }
      }
    }
  }
}
