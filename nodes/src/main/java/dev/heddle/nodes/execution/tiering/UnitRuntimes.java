package dev.heddle.nodes.execution.tiering;

import dev.heddle.language.backend.UnitBackend;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.runtime.SharedTimer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The runtimes of one context, and the timer that makes the running ones poll. */
final class UnitRuntimes {
  // Past these, code goes on in the interpreter, since each runtime reserves a large stack.
  private static final int MOST_NESTED = 4;
  private static final int MOST = 256;

  private static final long TICK_MILLIS = 10;

  private final ContextState state;
  private final long memoryLimit;
  private final Deque<UnitRuntime> idle = new ArrayDeque<>();
  private int opened;
  private long serial;
  private boolean isClosed;

  // The timer reads these too.
  private final List<UnitRuntime> running = new ArrayList<>();
  private boolean isTicking;

  UnitRuntimes(ContextState state, long memoryLimit) {
    this.state = state;
    this.memoryLimit = memoryLimit;
  }

  boolean hasRoom() {
    return state.lock().current().units() < MOST_NESTED
        && (opened < MOST || !idle.isEmpty())
        && !isClosed;
  }

  synchronized UnitRuntime acquire(UnitBackend backend) {
    UnitRuntime runtime =
        idle.isEmpty()
            ? UnitRuntime.open(backend, opened++, state.references(), () -> --serial, memoryLimit)
            : idle.pop();
    state.lock().current().addUnits(1);
    running.add(runtime);
    if (!isTicking) {
      tickLater();
    }
    return runtime;
  }

  @SuppressWarnings("ReferenceEquality") // A runtime's words compare by their contents.
  synchronized void release(UnitRuntime runtime) {
    state.lock().current().addUnits(-1);
    running.removeIf(each -> each == runtime);
    idle.push(runtime);
    if (isClosed) {
      close();
    }
  }

  private void tickLater() {
    isTicking = true;
    SharedTimer.schedule(this::tick, TICK_MILLIS);
  }

  private synchronized void tick() {
    isTicking = false;
    running.forEach(runtime -> runtime.words().put(RuntimeWords.POLL, 1));
    if (!running.isEmpty()) {
      tickLater();
    }
  }

  /** A callback may close the context. Its runtime then lasts until it is released. */
  synchronized void close() {
    isClosed = true;
    while (!idle.isEmpty()) {
      idle.pop().coroutine().close();
    }
  }
}
