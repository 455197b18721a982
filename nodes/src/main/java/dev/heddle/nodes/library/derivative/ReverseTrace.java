package dev.heddle.nodes.library.derivative;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.PreludeKernels;
import dev.heddle.nodes.runtime.References;
import dev.heddle.nodes.runtime.trace.Step;
import dev.heddle.nodes.runtime.trace.StepDerivative;
import dev.heddle.nodes.runtime.trace.Trace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reverse mode. It keeps a tape of steps, the arrays that their derivatives read, and the earlier
 * contents of those that are overwritten. The way back undoes the writes in copies, and so never
 * changes the program's own arrays.
 */
final class ReverseTrace extends ShadowTrace {
  /** The Java objects of so many entries count towards the limit on memory at once. */
  private static final int ENTRIES_AT_ONCE = 1024;

  private static final int BYTES_PER_ENTRY = 512;

  private final List<Runnable> tape = new ArrayList<>();
  private final Set<Storage> retained = new HashSet<>();
  private final KeptBytes kept = new KeptBytes();

  /** Where the way back finds the earlier contents of storages, and at its start. */
  private final Map<Storage, Storage> earlier = new HashMap<>();

  private final Map<Storage, Storage> atEnd = new HashMap<>();

  /** The copies that this way back has made, and so may change. */
  private final Set<Storage> own = new HashSet<>();

  private @Nullable Segment segment;
  private boolean isKept;

  ReverseTrace(Fusion fusion) {
    super(fusion, new HashMap<>());
  }

  @Override
  public void run(Step step) {
    StepDerivative derivative = differentiate(step, true);
    noteWrites(step);
    if (segment != null) {
      runInSegment(segment.canTake(step) ? segment : openSegment(), step, derivative);
      return;
    }
    int place = -1;
    if (derivative != null) {
      derivative.activates().forEach(this::begin);
      derivative.needs().forEach(this::keep);
      place = tape.size();
      record(() -> {});
    }
    if (!step.isFresh()) {
      step.writes().forEach(written -> save(written, false));
    }
    state.run(step);
    if (derivative != null) {
      derivative.activates().forEach(written -> traced(written).isWritten = true);
      tape.set(place, () -> derivative.action().accept(this));
    }
  }

  private void runInSegment(Segment open, Step step, @Nullable StepDerivative derivative) {
    open.touch(step).forEach(this::keep);
    step.writes().forEach(written -> save(written, true));
    state.run(step);
    open.add(step);
    if (derivative != null) {
      derivative.activates().forEach(this::activate);
    }
  }

  /** No earlier step has a use for its shadow. */
  private void begin(NdArray view) {
    TracedStorage traced = traced(view);
    if (!traced.isActive) {
      activate(view);
      record(() -> setShadow(view.storage(), traced, null));
    }
  }

  private void keep(NdArray view) {
    TracedStorage traced = traced(view);
    Storage storage = view.storage();
    traced.isNeeded = true;
    if (!traced.isRetained) {
      traced.isRetained = true;
      retain(storage);
      Runnable forget =
          () -> {
            replace(storage, null);
            consume(storage);
          };
      if (segment == null) {
        record(forget);
      } else {
        segment.afterReverse(forget);
      }
    }
    // Indices that have been checked must not change before compiled code uses them again.
    if (view.type().isInteger() && storage.mayChangeUnseen(false)) {
      save(view, true);
    }
  }

  /** Comes before the view changes. */
  private void save(NdArray view, boolean isWhole) {
    Storage storage = view.storage();
    TracedStorage traced = storages.get(storage);
    if (traced == null || !traced.isNeeded || view.size() == 0) {
      return;
    }
    if (isWhole || traced.isCoveredBy(view) || view.repeats()) {
      Storage old = retain(copy(traced.whole(storage)).storage());
      traced.isNeeded = false;
      record(() -> {
        replace(storage, old);
        if (!isKept && retained.remove(old)) {
          own.add(old);
        }
      });
    } else {
      NdArray old = copy(view);
      retain(old.storage());
      record(() -> {
        fusion.assign(view.over(changeable(storage, traced)), DeferredArray.of(old));
        consume(old.storage());
      });
    }
  }

  private Storage changeable(Storage storage, TracedStorage traced) {
    Storage current = earlier.getOrDefault(storage, storage);
    if (!own.contains(current)) {
      current = copy(traced.whole(current)).storage();
      current.retain();
      own.add(current);
      replace(storage, current);
    }
    return current;
  }

  private void replace(Storage storage, @Nullable Storage contents) {
    Storage old = contents == null ? earlier.remove(storage) : earlier.put(storage, contents);
    if (old != null && own.remove(old)) {
      old.release();
    }
  }

  private Storage retain(Storage storage) {
    if (retained.add(storage)) {
      storage.retain();
      kept.add(storage.bytes());
    }
    return storage;
  }

  /** A tape that is used once gives back what it has passed. */
  private void consume(Storage storage) {
    if (!isKept && retained.remove(storage)) {
      storage.release();
    }
  }

  private void record(Runnable entry) {
    tape.add(entry);
    if (tape.size() % ENTRIES_AT_ONCE == 0) {
      retain(NdArray.unfilled(ScalarType.U8, (long) ENTRIES_AT_ONCE * BYTES_PER_ENTRY).storage());
    }
  }

  @Override
  public NdArray original(NdArray array) {
    Storage contents = earlier.get(array.storage());
    return contents == null ? array : array.over(contents);
  }

  @Override
  void setShadow(Storage storage, TracedStorage traced, @Nullable Storage shadow) {
    if (shadow != null) {
      shadow.retain();
    }
    if (traced.shadow.storage != null) {
      traced.shadow.storage.release();
    }
    traced.shadow.storage = shadow;
  }

  /** Passes the weights that are in the shadows back through all steps. */
  void reverse() {
    earlier.putAll(atEnd);
    References references = state.references();
    try {
      for (int i = tape.size() - 1; i >= 0; i--) {
        int mark = references.mark();
        (isKept ? tape.get(i) : tape.removeLast()).run();
        references.freeUnreferenced(mark);
        state.lock().poll();
        PreludeKernels.poll(i + 1L);
      }
    } finally {
      List.copyOf(earlier.keySet()).forEach(storage -> replace(storage, null));
    }
  }

  void clearShadows() {
    storages.forEach((storage, traced) -> setShadow(storage, traced, null));
  }

  /**
   * For a way back that comes later, or several times. The program may change its arrays before
   * that.
   */
  void keepForLater() {
    isKept = true;
    storages.forEach((storage, traced) -> {
      if (traced.isNeeded) {
        atEnd.put(storage, retain(copy(traced.whole(storage)).storage()));
      }
      if (traced.isRetained && retained.remove(storage)) {
        storage.release();
      }
    });
    retained.forEach(Storage::pin);
  }

  @Override
  void close() {
    clearShadows();
    releaseTape();
  }

  void releaseTape() {
    retained.forEach(Storage::release);
    retained.clear();
    tape.clear();
  }

  @Override
  public Object checkpoint(Supplier<Object> work) {
    Trace parent = parent();
    Supplier<Object> inParent = parent == null ? work : () -> parent.checkpoint(work);
    if (segment != null) {
      return segment.nested(inParent);
    }
    openSegment();
    try {
      return inParent.get();
    } finally {
      segment = null;
    }
  }

  private Segment openSegment() {
    Segment opened = new Segment(this);
    record(opened::reverse);
    segment = opened;
    return opened;
  }

  @Override
  public void beforeFree(Storage storage) {
    saveWhole(storage);
    Trace parent = parent();
    if (parent != null) {
      parent.beforeFree(storage);
    }
  }

  /** Unlike a step, its caller is under this trace. */
  private void saveWhole(Storage storage) {
    TracedStorage traced = storages.get(storage);
    if (traced != null) {
      state.runUnder(parent(), () -> save(traced.whole(storage), true));
    }
  }

  @Override
  public void preserve(Predicate<Storage> mayChange) {
    if (segment != null) {
      segment.noteChanges(mayChange);
    }
    Trace parent = parent();
    retained.stream().filter(mayChange).toList().forEach(this::saveWhole);
    if (parent != null) {
      parent.preserve(mayChange);
    }
  }

  @Override
  public void inLoop(@Nullable Span loop) {
    kept.inLoop(loop);
    Trace parent = parent();
    if (parent != null) {
      parent.inLoop(loop);
    }
  }

  /** Says what has taken the memory, if that is what has run out. */
  void explain(HeddleError error) {
    kept.explain(error);
  }
}
