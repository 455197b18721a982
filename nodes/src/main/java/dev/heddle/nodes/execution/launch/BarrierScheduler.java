package dev.heddle.nodes.execution.launch;

import com.oracle.truffle.api.TruffleContext;
import com.oracle.truffle.api.TruffleSafepoint;
import com.oracle.truffle.api.nodes.ControlFlowException;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.nodes.execution.debugger.BarrierStepping;
import dev.heddle.nodes.runtime.HostCall;
import dev.heddle.nodes.runtime.InterpreterLock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets interpreted work-items wait at a barrier in the middle of an expression. Each has its own
 * thread, and so a true stack, but only the holder of the permit runs or is inside the context.
 */
final class BarrierScheduler implements AutoCloseable {
  private static final long STACK_BYTES = 16L << 20;

  private final TruffleContext truffle;
  private final InterpreterLock lock;
  private final HostCall call;
  private final Consumer<InterpretedWorkItem> body;
  private final @Nullable BarrierStepping stepping;
  private final Semaphore finished = new Semaphore(0);
  private final List<Runner> runners = new ArrayList<>();

  // Only the holder of the permit touches these.
  private final Deque<Runner> thisRound = new ArrayDeque<>();
  private final Deque<Runner> nextRound = new ArrayDeque<>();
  private final Deque<Runner> awaitingSubgroup = new ArrayDeque<>();
  private Consumer<ExecutionScope> betweenRounds = _ -> {};
  private @Nullable Throwable failure;

  /** Unwinds a waiting work-item after another has failed. */
  private static final class Abandoned extends ControlFlowException {
    private static final long serialVersionUID = 1;
  }

  private final class Runner extends Thread {
    private final Semaphore permit = new Semaphore(0);
    private @Nullable InterpretedWorkItem item;

    Runner() {
      super(null, null, "heddle-work-item", STACK_BYTES);
      setDaemon(true);
    }

    int subgroup() {
      return Objects.requireNonNull(item).subgroup();
    }

    @Override
    public void run() {
      for (permit.acquireUninterruptibly(); item != null; permit.acquireUninterruptibly()) {
        try {
          if (failure == null) {
            InterpretedWorkItem mine = item;
            lock.workFor(
                call,
                () -> {
                  runInside(mine);
                  return mine;
                });
          }
        } catch (RuntimeException | Error e) {
          failure = failure == null ? e : failure;
        }
        item = null;
        passPermit();
      }
    }
  }

  BarrierScheduler(
      TruffleContext truffle,
      InterpreterLock lock,
      Consumer<InterpretedWorkItem> body,
      @Nullable BarrierStepping stepping) {
    this.truffle = truffle;
    this.lock = lock;
    call = lock.current();
    this.body = body;
    this.stepping = stepping;
  }

  /**
   * Runs the items in order up to each barrier, and {@code between} once all of its scope have
   * reached it. A subgroup passes all its own barriers before the next one runs.
   */
  void run(List<InterpretedWorkItem> items, Consumer<ExecutionScope> between) {
    betweenRounds = between;
    while (runners.size() < items.size()) {
      Runner runner = new Runner();
      runner.start();
      runners.add(runner);
    }
    passPermitAndWait(
        finished,
        () -> {
          for (int i = 0; i < items.size(); i++) {
            runners.get(i).item = items.get(i);
            thisRound.add(runners.get(i));
          }
        });
    if (failure instanceof RuntimeException e) {
      throw e;
    } else if (failure instanceof Error e) {
      throw e;
    }
  }

  private void runInside(InterpretedWorkItem item) {
    Object previous = truffle.enter(null);
    try {
      if (stepping == null) {
        body.accept(item);
      } else {
        stepping.run(() -> body.accept(item));
      }
    } finally {
      truffle.leave(null, previous);
    }
  }

  /** Called by a work-item at a barrier. */
  void pause(ExecutionScope scope) {
    Runner me = (Runner) Thread.currentThread();
    if (stepping != null) {
      stepping.pausing();
    }
    passPermitAndWait(
        me.permit, () -> (scope == ExecutionScope.GROUP ? nextRound : awaitingSubgroup).add(me));
    if (stepping != null) {
      stepping.resumed();
    }
    Objects.requireNonNull(me.item).resume();
    if (failure != null) {
      throw new Abandoned();
    }
  }

  /** Leaving a cancelled context throws, so nobody may be queued before that has succeeded. */
  private void passPermitAndWait(Semaphore mine, Runnable enqueue) {
    truffle.leaveAndEnter(
        null,
        TruffleSafepoint.Interrupter.THREAD_INTERRUPT,
        (Semaphore own) -> {
          enqueue.run();
          passPermit();
          acquire(own);
          return own;
        },
        mine);
  }

  /** An interrupt stops the call, which the work-item that is running then sees. */
  private void acquire(Semaphore own) {
    while (true) {
      try {
        own.acquire();
        return;
      } catch (InterruptedException _) {
        call.interrupted();
      }
    }
  }

  private void passPermit() {
    if (!awaitingSubgroup.isEmpty()
        && (thisRound.isEmpty()
            || thisRound.element().subgroup() != awaitingSubgroup.element().subgroup())) {
      betweenRounds.accept(ExecutionScope.SUBGROUP);
      awaitingSubgroup.reversed().forEach(thisRound::addFirst);
      awaitingSubgroup.clear();
    } else if (thisRound.isEmpty()) {
      betweenRounds.accept(ExecutionScope.GROUP);
      thisRound.addAll(nextRound);
      nextRound.clear();
    }
    (thisRound.isEmpty() ? finished : thisRound.remove().permit).release();
  }

  @Override
  public void close() {
    runners.forEach(runner -> runner.permit.release());
  }
}
