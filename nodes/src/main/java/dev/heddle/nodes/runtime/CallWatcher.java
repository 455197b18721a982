package dev.heddle.nodes.runtime;

import com.oracle.truffle.api.ThreadLocalAction;
import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.language.array.Access;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Looks at a context's calls a hundred times a second, and stops those that are late or
 * interrupted.
 */
final class CallWatcher {
  private static final long TICK_MILLIS = 10;

  private final TruffleLanguage.Env env;
  private final InterpreterLock lock;
  private final Duration timeout;
  private final List<HostCall> calls = new ArrayList<>();
  private boolean isTicking;

  CallWatcher(TruffleLanguage.Env env, InterpreterLock lock) {
    this.env = env;
    this.lock = lock;
    timeout = env.getOptions().get(HeddleOptions.TIMEOUT);
  }

  /** What a call that starts now notes as its start. */
  long now() {
    return timeout.isZero() ? 0 : System.nanoTime();
  }

  synchronized void add(HostCall call) {
    calls.add(call);
    if (!isTicking) {
      tickLater();
    }
  }

  synchronized void remove(HostCall call) {
    calls.remove(call);
  }

  private void tickLater() {
    isTicking = true;
    SharedTimer.schedule(this::tick, TICK_MILLIS);
  }

  private void tick() {
    List<HostCall> running;
    synchronized (this) {
      running = List.copyOf(calls);
      isTicking = false;
      if (!running.isEmpty()) {
        tickLater();
      }
    }
    running.forEach(this::check);
  }

  private void check(HostCall call) {
    // Truffle interrupts a waiting thread for a moment when a tool needs it, so one look is not
    // enough.
    boolean looksInterrupted = call.runner.isInterrupted() && !call.ignoresInterrupt;
    if (looksInterrupted && call.lookedInterrupted) {
      call.stop(CallInterrupted.BY_THREAD);
    } else if (!timeout.isZero() && now() - call.start > timeout.toNanos()) {
      call.stop(
          "the call was stopped, because it took longer than the "
              + timeout.toMillis()
              + " ms of `heddle.Timeout`");
    }
    call.lookedInterrupted = looksInterrupted;
    if (call.stoppedBecause() != null) {
      lock.askForAttention();
      raiseAtSafepoint(call);
    }
  }

  /** Reaches the library's loops and native code, which look only at Truffle's safepoints. */
  private void raiseAtSafepoint(HostCall call) {
    try {
      var _ =
          env.submitThreadLocal(
              new Thread[] {call.runner},
              new ThreadLocalAction(true, false) {
                @Override
                protected void perform(Access access) {
                  if (call.equals(lock.ownCall())) {
                    throw new CallInterrupted(Objects.requireNonNull(call.stoppedBecause()));
                  }
                }
              });
    } catch (IllegalStateException _) {
      // The call has ended, and the context has closed.
    }
  }
}
