package dev.heddle.editor.analysis;

import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.names.Misuse;
import dev.heddle.language.syntax.Stmt;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Analyzes files as they are asked for. It reads each from disk once, until it is refreshed. */
public final class Project {
  private final Map<Path, String> unsaved = new HashMap<>();
  private final Map<Path, FileIndex> indexes = new HashMap<>();
  private final Map<Path, Analysis> analyses = new HashMap<>();
  private final Set<Path> inProgress = new HashSet<>();

  /** From now on this text stands for the file; null goes back to the disk. */
  public void edit(Path file, @Nullable String text) {
    if (text == null) {
      unsaved.remove(SourceFiles.canonical(file));
    } else {
      unsaved.put(SourceFiles.canonical(file), text);
    }
    refresh();
  }

  /** Forgets what it has read. A text that turns out the same is not parsed again. */
  public void refresh() {
    if (!analyses.isEmpty()) {
      indexes.keySet().removeIf(file -> !analyses.containsKey(file) && !unsaved.containsKey(file));
      analyses.clear();
    }
  }

  /** Another one, to try edits on. */
  Project copy() {
    Project copy = new Project();
    copy.unsaved.putAll(unsaved);
    copy.indexes.putAll(indexes);
    return copy;
  }

  /** Reports give the file the name that it is first asked for by. */
  public Analysis analyze(Path file) throws IOException {
    Path path = SourceFiles.canonical(file);
    Analysis known = analyses.get(path);
    if (known != null) {
      return known;
    }
    String text = text(path);
    FileIndex index = indexes.get(path);
    if (index == null || !index.parsed().source().text().equals(text)) {
      index = new FileIndex(new SourceText(file.toString(), path.toString(), text, false));
      indexes.put(path, index);
    }
    List<Analysis.Imported> imports = new ArrayList<>();
    inProgress.add(path);
    try {
      for (FileIndex.Seen<Stmt> seen : index.statements()) {
        if (seen.node() instanceof Stmt.Import statement) {
          imports.add(imported(statement, seen.order(), file, path));
        }
      }
    } finally {
      inProgress.remove(path);
    }
    Analysis analysis = new Analysis(this, index, imports);
    analyses.put(path, analysis);
    return analysis;
  }

  /** An editor does not count a byte order mark on disk among the characters. */
  private String text(Path path) throws IOException {
    String text = unsaved.get(path);
    if (text != null) {
      return text;
    }
    text = SourceFiles.read(path);
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  private Analysis.Imported imported(Stmt.Import statement, int order, Path name, Path importer) {
    try {
      Path path = SourceFiles.canonical(importer.resolveSibling(statement.path()));
      Path shown = name.resolveSibling(statement.path()).normalize();
      if (inProgress.contains(path)) {
        return new Analysis.Imported(statement, order, null, Misuse.importCycle(shown.toString()));
      }
      Analysis file = analyze(SourceFiles.canonical(shown).equals(path) ? shown : path);
      return new Analysis.Imported(statement, order, file, null);
    } catch (IOException | InvalidPathException e) {
      return new Analysis.Imported(
          statement, order, null, Misuse.cannotImport(statement.path(), e.getMessage()));
    }
  }

  /** The file that declares a symbol which was found since the last refresh. */
  public Analysis of(Symbol symbol) {
    return Objects.requireNonNull(analyses.get(Path.of(symbol.span().source().path())));
  }

  /** Those of the files, and of the unsaved ones, whose text passes the test. */
  public SequencedSet<Analysis> matching(Collection<Path> files, Predicate<String> test) {
    Set<Path> all = new TreeSet<>(unsaved.keySet());
    files.forEach(file -> all.add(SourceFiles.canonical(file)));
    SequencedSet<Analysis> found = new LinkedHashSet<>();
    for (Path file : all) {
      try {
        if (test.test(Normalizer.normalize(text(file), Normalizer.Form.NFC))) {
          found.add(analyze(file));
        }
      } catch (IOException _) {
        // A file that cannot be read cannot be run or imported either.
      }
    }
    return found;
  }

  /** Those that could use the meaning and have one of the words. Imported files count too. */
  public List<Analysis> users(Meaning meaning, Collection<Path> files, Set<String> words) {
    if (meaning instanceof Symbol local && !local.isGlobal() && local.parameter() == null) {
      return List.of(of(local));
    }
    Set<Path> all = new HashSet<>(files);
    all.addAll(analyses.keySet());
    return matching(all, text -> words.stream().anyMatch(text::contains)).stream()
        .filter(file -> !(meaning instanceof Symbol own) || file.withImports().contains(of(own)))
        .toList();
  }
}
