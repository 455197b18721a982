package dev.heddle.nodes.library.derivative;

import dev.heddle.language.array.MemoryQuota;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.runtime.References;
import dev.heddle.nodes.runtime.trace.Step;
import dev.heddle.nodes.value.None;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/**
 * The steps of a function under {@code checkpoint}. Only the arrays that they start from are kept.
 * On the way back the steps run again in other memory, so the function's own effects happen once.
 */
final class Segment {
  /** A start may be several arrays, and the stretches need room too. */
  private static final int ROOM_PER_START = 8;

  private final ReverseTrace trace;
  private final List<Entry> entries = new ArrayList<>();

  /** Those whose first contents count. */
  private final Set<Storage> inputs = new HashSet<>();

  private final Set<Storage> activeAtFirst = new HashSet<>();
  private final Set<Storage> written = new HashSet<>();

  /** The last step that uses each storage. */
  private final Map<Storage, Step> lastUses = new HashMap<>();

  /** Those that something other than a step may have changed, which a second run would miss. */
  private final Set<Storage> changed = new HashSet<>();

  private final List<Runnable> afterReverse = new ArrayList<>();
  private List<Entry> open = entries;

  private sealed interface Entry {}

  private record Single(Step step) implements Entry {}

  private record Nested(List<Entry> entries) implements Entry {}

  Segment(ReverseTrace trace) {
    this.trace = trace;
  }

  void noteChanges(Predicate<Storage> mayChange) {
    lastUses.keySet().stream().filter(mayChange).forEach(changed::add);
  }

  /** If not, another segment must start from the arrays as they are now. */
  boolean canTake(Step step) {
    return changed.isEmpty()
        || Stream.concat(step.reads().stream(), step.writes().stream())
            .noneMatch(array -> changed.contains(array.storage()));
  }

  /** For what must wait until its inputs have been read. */
  void afterReverse(Runnable action) {
    afterReverse.add(action);
  }

  /**
   * Comes before the step. Gives the arrays that it is the first to use, and whose contents must be
   * kept.
   */
  List<NdArray> touch(Step step) {
    List<NdArray> kept = new ArrayList<>();
    step.reads().forEach(array -> touch(step, array, false, kept));
    step.writes()
        .forEach(array ->
            touch(step, array, step.overwrites() && trace.traced(array).isCoveredBy(array), kept));
    step.writes().forEach(array -> written.add(array.storage()));
    return kept;
  }

  private void touch(Step step, NdArray array, boolean isOverwritten, List<NdArray> kept) {
    Storage storage = array.storage();
    TracedStorage traced = trace.traced(array);
    if (lastUses.put(storage, step) != null) {
      return;
    }
    if (traced.isActive) {
      activeAtFirst.add(storage);
    }
    if (!isOverwritten && (traced.isActive || !storage.isBlank())) {
      inputs.add(storage);
      kept.add(array);
    }
  }

  void add(Step step) {
    open.add(new Single(step));
  }

  Object nested(Supplier<Object> work) {
    List<Entry> outer = open;
    open = new ArrayList<>();
    outer.add(new Nested(open));
    try {
      return work.get();
    } finally {
      open = outer;
    }
  }

  void reverse() {
    Rerun rerun = new Rerun();
    try {
      rerun.run(fitted());
      rerun.again.reverse();
    } catch (HeddleError error) {
      throw error.isOutOfMemory()
          ? error.withHint(
              "this is while a `checkpoint` runs again; raise the limit, or give the checkpoints longer stretches, so that fewer starts are kept")
          : error;
    } finally {
      rerun.held.forEach(Storage::release);
      rerun.again.releaseTape();
    }
    afterReverse.forEach(Runnable::run);
  }

  /**
   * If the second run may not fit the memory that is left, its n entries go under further
   * checkpoints: √n of them, or as many as have room for their starts. That changes no bit.
   */
  private List<Entry> fitted() {
    LongSummaryStatistics bytes =
        entries.stream().mapToLong(Segment::bytesKept).summaryStatistics();
    long room = MemoryQuota.room();
    int most = (int) Math.sqrt(entries.size());
    if (most < 2 || bytes.getSum() <= room / 2) {
      return entries;
    }
    int count = Math.clamp(room / Math.max(1, bytes.getMax()) / ROOM_PER_START, 2, most);
    return entries.stream()
        .gather(Gatherers.windowFixed(Math.ceilDiv(entries.size(), count)))
        .<Entry>map(Nested::new)
        .toList();
  }

  /** An estimate. What one step writes is what a later one may need. */
  private static long bytesKept(Entry entry) {
    return switch (entry) {
      case Single(Step step) ->
          step.writes().stream().mapToLong(array -> array.size() * array.type().bytes()).sum();
      case Nested(List<Entry> inner) ->
          inner.stream().mapToLong(Segment::bytesKept).max().orElse(0);
    };
  }

  /** A second run, under a trace of its own that shares the shadows. */
  private final class Rerun {
    private final ReverseTrace again = new ReverseTrace(trace.fusion);
    private final Map<Storage, Storage> places = new HashMap<>();
    private final Set<Storage> held = new HashSet<>();

    Object run(List<Entry> some) {
      for (Entry entry : some) {
        switch (entry) {
          case Single(Step step) -> run(step);
          case Nested(List<Entry> inner) -> again.checkpoint(() -> run(inner));
        }
      }
      return None.VALUE;
    }

    @SuppressWarnings("ReferenceEquality") // Equal steps may come several times.
    private void run(Step step) {
      References references = trace.state.references();
      int mark = references.mark();
      again.run(
          step.over(array -> array.over(places.computeIfAbsent(array.storage(), this::place))));
      Stream.concat(step.reads().stream(), step.writes().stream())
          .map(NdArray::storage)
          .filter(storage -> lastUses.get(storage) == step)
          .map(places::get)
          .filter(held::remove)
          .forEach(Storage::release);
      references.freeUnreferenced(mark);
    }

    private Storage place(Storage storage) {
      TracedStorage traced = Objects.requireNonNull(trace.storages.get(storage));
      NdArray first = trace.original(traced.whole(storage));
      Storage place =
          !inputs.contains(storage)
              ? traced.allocate(true)
              : (written.contains(storage) ? trace.copy(first) : first).storage();
      TracedStorage standIn = new TracedStorage(traced.whole(place), traced.shadow);
      standIn.isActive = activeAtFirst.contains(storage);
      again.storages.put(place, standIn);
      place.retain();
      held.add(place);
      return place;
    }
  }
}
