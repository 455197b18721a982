package dev.heddle.nodes.execution.placement;

import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.backend.Supervisor;
import dev.heddle.language.diagnostic.HeddleError;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a context's running launch twenty times a second, on a thread that all contexts share.
 * The launching thread may be in native code, where it sees no safepoint; but Truffle also
 * interrupts the threads of a context that is interrupted or cancelled, and that can be seen from
 * outside. A short launch pays for two locks.
 */
final class Watchdog implements Supervisor {
  private static final long TICK_MILLIS = 50;

  private final @Nullable ProgressLine progress;
  private final boolean staysAtSafepoints;
  private @Nullable Activity activity;
  private @Nullable Thread thread;
  private long start;
  private boolean isTicking;

  Watchdog(@Nullable ProgressLine progress, boolean staysAtSafepoints) {
    this.staysAtSafepoints = staysAtSafepoints;
    this.progress = progress;
  }

  @Override
  public void run(Activity watched, Runnable work) {
    // An earlier interrupt that Truffle does not own is the application's, and is kept for it.
    boolean wasInterrupted = Thread.interrupted();
    Activity outer = activity;
    Thread outerThread = thread;
    long outerStart = start;
    watch(watched, Thread.currentThread(), progress == null ? 0 : System.nanoTime());
    try {
      if (wasInterrupted && watched.canStop()) {
        TruffleSafepoint.poll(null);
      }
      if (staysAtSafepoints && watched.canStop()) {
        runAside(watched, work);
      } else {
        work.run();
      }
    } finally {
      watch(outer, outerThread, outerStart);
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * A sampling profiler sees only a thread that can stop at a safepoint, so another one enters the
   * native code.
   */
  private static void runAside(Activity watched, Runnable work) {
    CountDownLatch done = new CountDownLatch(1);
    CompletableFuture<Void> running =
        CompletableFuture.runAsync(work).whenComplete((_, _) -> done.countDown());
    try {
      TruffleSafepoint.setBlockedThreadInterruptible(null, CountDownLatch::await, done);
    } finally {
      if (done.getCount() > 0) {
        watched.stop();
      }
      running.join();
    }
  }

  @Override
  public void raiseInterruption() {
    TruffleSafepoint.poll(null);
    throw HeddleError.value("the launch was stopped, because its thread was interrupted");
  }

  private synchronized void watch(@Nullable Activity next, @Nullable Thread running, long since) {
    activity = next;
    thread = running;
    start = since;
    if (progress != null) {
      progress.erase();
    }
    if (next != null && !isTicking) {
      tickLater();
    }
  }

  private synchronized void tick() {
    isTicking = false;
    if (activity != null && thread != null) {
      tickLater();
      if (thread.isInterrupted() && activity.canStop() && !staysAtSafepoints) {
        activity.stop();
      } else if (progress != null) {
        progress.draw(activity, Duration.ofNanos(System.nanoTime() - start));
      }
    }
  }

  private void tickLater() {
    isTicking = true;
    SharedTimer.schedule(this::tick, TICK_MILLIS);
  }
}
