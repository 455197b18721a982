package dev.heddle.nodes.runtime.trace;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Slice;
import dev.heddle.language.array.Storage;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ListValue;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows the operations of a function that is being differentiated. A storage is <em>active</em>
 * if it may hold what depends on the function's argument. Derivatives nest: each trace runs its
 * steps, and those of its own that they lead to, under its parent.
 */
public abstract class Trace {
  /** So few that their storage is not counted. */
  private static final int CELLS_AT_ONCE = 64;

  private final @Nullable Trace parent;
  private final Map<ScalarType, NdArray> spareCells = new EnumMap<>(ScalarType.class);
  private final Set<ListValue> changedLists = new HashSet<>();
  private final Set<String> activeFiles = new HashSet<>();
  private int openTries;

  protected Trace(@Nullable Trace parent) {
    this.parent = parent;
  }

  public final @Nullable Trace parent() {
    return parent;
  }

  /** Records the step, and runs it. */
  public abstract void run(Step step);

  /** Runs work whose steps need not be remembered, since they can be run again. */
  public abstract Object checkpoint(Supplier<Object> work);

  /** Comes before the program frees the storage. */
  public abstract void beforeFree(Storage storage);

  /** Comes before something that it cannot see changes these storages. */
  public abstract void preserve(Predicate<Storage> mayChange);

  /** Says where a loop stands whose steps follow; null after it. */
  public abstract void inLoop(@Nullable Span loop);

  /** Whether this trace or one around it holds it active. */
  public abstract boolean isActive(Storage storage);

  /** Whether one of them must hear of its changes. */
  public abstract boolean knows(Storage storage);

  /** Whether some storage that Java could read is active. */
  public abstract boolean exposesActive();

  /** New memory for an {@link ActiveScalar}. */
  public final NdArray cell(ScalarType type) {
    NdArray spare = spareCells.get(type);
    if (spare == null || spare.size() == 0) {
      spare = NdArray.zeros(type, CELLS_AT_ONCE).pinned();
    }
    spareCells.put(type, spare.slice(0, new Slice(1, spare.size() - 1, 1)));
    return spare.slice(0, new Slice(0, 1, 1));
  }

  /** The list may now hold active scalars, which must not outlast the trace. */
  public final void noteChanged(ListValue list) {
    changedLists.add(list);
    if (parent != null) {
      parent.noteChanged(list);
    }
  }

  public final Set<ListValue> changedLists() {
    return changedLists;
  }

  /** Says whether what the file has just been given is active. */
  public final void noteSaved(String path, boolean isActive) {
    if (isActive) {
      activeFiles.add(path);
    } else {
      activeFiles.remove(path);
    }
    if (parent != null) {
      parent.noteSaved(path, isActive);
    }
  }

  public final boolean isActiveFile(String path) {
    return activeFiles.contains(path) || (parent != null && parent.isActiveFile(path));
  }

  /** Counts the {@code try} blocks that are open inside it. */
  public final void addTries(int count) {
    openTries += count;
  }

  /** Whether the function may go on after an error. */
  public final boolean catchesErrors() {
    return openTries > 0 || (parent != null && parent.catchesErrors());
  }
}
