package dev.heddle.editor.lsp;

import dev.heddle.editor.analysis.Analysis;
import dev.heddle.editor.analysis.Project;
import dev.heddle.editor.analysis.SourceFiles;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.Consumer;
import org.eclipse.lsp4j.Diagnostic;
import org.eclipse.lsp4j.DiagnosticSeverity;
import org.eclipse.lsp4j.PublishDiagnosticsParams;

/** The files that the editor has open, its folders, and the diagnostics that are due. */
final class Documents {
  private final Project project = new Project();

  /** The version of each open one, by its URI. */
  private final Map<String, Integer> versions = new HashMap<>();

  private final SequencedSet<String> unchecked = new LinkedHashSet<>();
  private final Set<Path> roots = new HashSet<>();

  Project project() {
    return project;
  }

  void addRoot(String uri) {
    if (uri.startsWith("file:")) {
      roots.add(pathOf(uri));
    }
  }

  void removeRoot(String uri) {
    roots.remove(pathOf(uri));
  }

  void edit(String uri, int version, String text) {
    project.edit(pathOf(uri), text);
    versions.put(uri, version);
    unchecked.addAll(versions.keySet());
    unchecked.addFirst(uri);
  }

  void close(String uri) {
    versions.remove(uri);
    project.edit(pathOf(uri), null);
    unchecked.addAll(versions.keySet());
    unchecked.addFirst(uri);
  }

  /** After a change on disk. */
  void refresh() {
    project.refresh();
    unchecked.addAll(versions.keySet());
  }

  Analysis analysis(String uri) throws IOException {
    return project.analyze(pathOf(uri));
  }

  /** A document that is no file counts as one in the server's working folder. */
  private static Path pathOf(String uri) {
    if (!uri.startsWith("file:")) {
      return SourceFiles.canonical(Path.of(URLEncoder.encode(uri, StandardCharsets.UTF_8)));
    }
    // Clients differ in what they escape, and Java's parser wants all of it escaped.
    String path = uri.replaceFirst("^file:(//[^/]*)?", "").replace("+", "%2B");
    return SourceFiles.canonical(Path.of(URLDecoder.decode(path, StandardCharsets.UTF_8)));
  }

  /** As the editor spells it, if the file is open. */
  String uriOf(SourceText source) {
    Path path = Path.of(source.path());
    return versions.keySet().stream()
        .filter(uri -> pathOf(uri).equals(path))
        .findFirst()
        .orElseGet(() -> path.toUri().toString());
  }

  /** Those in the editor's folders, and those beside an open file that lies in none. */
  List<Path> files() throws IOException {
    List<Path> files = new ArrayList<>();
    for (Path root : roots) {
      files.addAll(
          Files.isDirectory(root) ? SourceFiles.under(root, Integer.MAX_VALUE) : List.of());
    }
    for (String uri : versions.keySet()) {
      Path folder = pathOf(uri).getParent();
      if (uri.startsWith("file:")
          && folder != null
          && Files.isDirectory(folder)
          && roots.stream().noneMatch(folder::startsWith)) {
        files.addAll(SourceFiles.under(folder, 1));
      }
    }
    return files;
  }

  boolean hasUnchecked() {
    return !unchecked.isEmpty();
  }

  void checkNext(Consumer<PublishDiagnosticsParams> publish) {
    String uri = unchecked.removeFirst();
    Integer version = versions.get(uri);
    try {
      publish.accept(
          version == null
              ? new PublishDiagnosticsParams(uri, List.of())
              : new PublishDiagnosticsParams(uri, diagnostics(analysis(uri)), version));
    } catch (IOException e) {
      throw new UncheckedIOException("an open file is never read", e);
    }
  }

  /** An imported file may not be open, so its first error shows at the import. */
  private static List<Diagnostic> diagnostics(Analysis file) {
    List<Diagnostic> all = new ArrayList<>();
    for (HeddleError error : file.errors()) {
      String hint = error.hint() == null ? "" : "\nhint: " + error.hint();
      all.add(diagnostic(Objects.requireNonNull(error.span()), error.sentence() + hint));
    }
    for (Analysis.Imported imported : file.imports()) {
      if (imported.file() == null) {
        continue;
      }
      imported.file().withImports().stream()
          .flatMap(each -> each.errors().stream())
          .findFirst()
          .map(error ->
              "in " + Objects.requireNonNull(error.span()).place() + ": " + error.sentence())
          .ifPresent(message -> all.add(diagnostic(imported.statement().span(), message)));
    }
    return all;
  }

  private static Diagnostic diagnostic(Span span, String message) {
    return new Diagnostic(Positions.range(span), message, DiagnosticSeverity.Error, "heddle");
  }
}
