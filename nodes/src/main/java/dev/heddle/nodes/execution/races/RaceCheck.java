package dev.heddle.nodes.execution.races;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.ElementLocator;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.nodes.execution.debugger.DebuggerSupport;
import dev.heddle.nodes.tree.base.HeddleNode;
import dev.heddle.nodes.tree.statement.AssignNode;
import dev.heddle.nodes.value.HeddleException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks one interpreted launch. It watches storage rather than names, so every view and every
 * operation is covered. Memory that the launch cannot write is not watched, nor are private arrays.
 */
public final class RaceCheck implements AutoCloseable {
  private final DebuggerSupport debugging;
  private final PositionTracker positions;
  private final RaceReport report;
  private final List<Storage> watched = new ArrayList<>();
  private @Nullable Accessor accessor;
  private @Nullable RecordedAccess last;
  private @Nullable AccessKind atomic;

  /** An array that the kernel can reach, under the name that it has there. */
  public record Named(String name, NdArray array, boolean accumulates) {}

  /** {@code workItems} names a work-item or an element, for its number. */
  public RaceCheck(
      DebuggerSupport debugging,
      PositionTracker positions,
      LongFunction<String> workItems,
      boolean hasGroups) {
    this.debugging = debugging;
    this.positions = positions;
    this.report = new RaceReport(workItems, hasGroups);
  }

  /** {@code written} are those of the arrays that are {@code write} or {@code rw}. */
  public void watchArguments(List<Named> arrays, List<NdArray> written) {
    for (Storage storage : written.stream().map(NdArray::storage).distinct().toList()) {
      watched.add(storage);
      storage.setWatcher(
          new Watcher(
              arrays.stream().filter(each -> each.array.storage().equals(storage)).toList(),
              false));
    }
  }

  /** Takes an array that the running call of {@code shared} has just made. */
  public void watchShared(NdArray array) {
    HeddleNode call = positions.current();
    String name =
        RecordedAccess.statementOf(call) instanceof AssignNode assign
                && assign.value().span().equals(call.span())
            ? assign.target().span().text()
            : call.span().text();
    array.storage().setWatcher(new Watcher(List.of(new Named(name, array, false)), true));
  }

  /** Says who runs from now on. */
  public void resume(Accessor next) {
    accessor = next;
    last = null;
  }

  /** Counts the loads and stores of {@code operation} as one atomic access. */
  public long atomically(AtomicOp op, LongSupplier operation) {
    atomic = op == AtomicOp.LOAD ? AccessKind.ATOMIC_READ : AccessKind.ATOMIC_UPDATE;
    try {
      return operation.getAsLong();
    } finally {
      atomic = null;
    }
  }

  /** The elements of a whole view share one record. */
  private RecordedAccess touch(boolean isStore) {
    AccessKind use = atomic != null ? atomic : isStore ? AccessKind.WRITE : AccessKind.READ;
    if (last == null || last.use() != use || !last.node().equals(positions.current())) {
      last = new RecordedAccess(Objects.requireNonNull(accessor), use, positions.current());
    }
    return last;
  }

  private final class Watcher implements Storage.Watcher {
    private final AccessHistory history = new AccessHistory();
    private final List<Named> views;
    private final boolean isShared;

    /** Their updates never race, and the launch has checked that nothing else sees them. */
    private final List<ElementLocator> accumulated;

    Watcher(List<Named> views, boolean isShared) {
      this.views = views;
      this.isShared = isShared;
      accumulated =
          views.stream()
              .filter(Named::accumulates)
              .map(view -> new ElementLocator(view.array))
              .toList();
    }

    @Override
    @TruffleBoundary
    public void accessing(long element, boolean isStore) {
      if (debugging.isInspecting() || isAccumulated(element)) {
        return;
      }
      RecordedAccess now = touch(isStore);
      RecordedAccess earlier = history.add(element, now);
      if (earlier != null) {
        throw new HeddleException(report.error(views, isShared, element, earlier, now), now.node());
      }
    }

    private boolean isAccumulated(long element) {
      for (ElementLocator view : accumulated) {
        if (view.contains(element)) {
          return true;
        }
      }
      return false;
    }
  }

  /** What follows the launch is ordered after it. Shared arrays end with their group. */
  @Override
  public void close() {
    watched.forEach(storage -> storage.setWatcher(null));
  }
}
