package dev.heddle.nodes.runtime;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.NameList;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The globals of the main program, or of one imported file. */
public final class Globals {
  private final Map<String, Object> builtins;
  private final Function<LibraryFile.Name, Object> library;
  private final References references;
  private final Map<String, Global> cells = new LinkedHashMap<>();

  /** {@code library} loads the builtins that are only names yet. */
  public Globals(
      Map<String, Object> builtins,
      Function<LibraryFile.Name, Object> library,
      References references) {
    this.library = library;
    this.references = references;
    this.builtins = builtins;
  }

  public Global cell(String name) {
    return cells.computeIfAbsent(name, _ -> new Global(name, this, references, builtins.get(name)));
  }

  /** Whatever the program has assigned to that name. */
  public @Nullable Object builtin(String name) {
    return builtins.get(name);
  }

  Object load(LibraryFile.Name name) {
    return library.apply(name);
  }

  public boolean defines(String name) {
    Global global = cells.get(name);
    return global != null && global.isDefined();
  }

  public List<Global> defined() {
    return cells.values().stream().filter(Global::isDefined).toList();
  }

  List<String> visibleNames() {
    return Stream.concat(defined().stream().map(Global::name), builtins.keySet().stream()).toList();
  }

  /** What the {@code import} at {@code where} does. */
  public void copyFrom(Globals file, Span where) {
    for (Global global : file.defined()) {
      cell(global.name()).copy(global, where);
    }
  }

  /** What {@code import ... as} gives. */
  public RecordValue asRecord() {
    List<Global> defined = defined();
    return new RecordValue(
        NameList.of(defined.stream().map(Global::name).toList()),
        defined.stream()
            .map(global -> Scalars.withDefaultType(Objects.requireNonNull(global.get())))
            .toArray());
  }
}
