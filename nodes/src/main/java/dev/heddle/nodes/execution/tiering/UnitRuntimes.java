package dev.heddle.nodes.execution.tiering;

import dev.heddle.language.backend.UnitBackend;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.nodes.execution.placement.SharedTimer;
import dev.heddle.nodes.runtime.References;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The runtimes of one context, and the timer that makes the running one poll. */
final class UnitRuntimes {
  /**
   * Callbacks that nest deeper go on in the interpreter, since each runtime reserves a large stack.
   */
  private static final int MOST = 4;

  private static final long TICK_MILLIS = 10;

  private final References references;
  private final long memoryLimit;
  private final List<UnitRuntime> all = new ArrayList<>();
  private int inUse;
  private long serial;
  private boolean isClosed;
  private volatile @Nullable UnitRuntime running;
  private volatile boolean isTicking;

  UnitRuntimes(References references, long memoryLimit) {
    this.references = references;
    this.memoryLimit = memoryLimit;
  }

  boolean hasRoom() {
    return inUse < MOST && !isClosed;
  }

  UnitRuntime acquire(UnitBackend backend) {
    if (inUse == all.size()) {
      all.add(UnitRuntime.open(backend, inUse, references, () -> --serial, memoryLimit));
    }
    UnitRuntime runtime = all.get(inUse++);
    running = runtime;
    if (!isTicking) {
      tickLater();
    }
    return runtime;
  }

  void release() {
    inUse--;
    running = inUse == 0 ? null : all.get(inUse - 1);
    if (isClosed) {
      close();
    }
  }

  private void tickLater() {
    isTicking = true;
    SharedTimer.schedule(this::tick, TICK_MILLIS);
  }

  private synchronized void tick() {
    // In this order, a unit that starts meanwhile is either seen or starts the timer itself.
    isTicking = false;
    UnitRuntime runtime = running;
    if (runtime != null) {
      runtime.words().put(RuntimeWords.POLL, 1);
      tickLater();
    }
  }

  /** A callback may close the context. Its runtime then lasts until it is released. */
  synchronized void close() {
    isClosed = true;
    while (all.size() > inUse) {
      all.removeLast().coroutine().close();
    }
  }
}
