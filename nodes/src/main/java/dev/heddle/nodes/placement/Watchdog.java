package dev.heddle.nodes.placement;

import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.backend.Supervisor;
import dev.heddle.language.diagnostic.HeddleError;
import java.time.Duration;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a context's running launch twenty times a second. The launching thread may be in native
 * code, where it sees no safepoint; but Truffle also interrupts the threads of a context that is
 * interrupted or cancelled, and that can be seen from outside. A short launch pays for two locks.
 */
final class Watchdog implements Supervisor, AutoCloseable {
  private static final long TICK_MILLIS = 50;

  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(
          1, Thread.ofPlatform().daemon().name("heddle-watchdog").factory());
  private final @Nullable ProgressLine progress;
  private @Nullable Watch current;
  private boolean ticking;

  private record Watch(Activity activity, Thread thread, long start) {}

  Watchdog(@Nullable ProgressLine progress) {
    this.progress = progress;
    timer.setKeepAliveTime(1, TimeUnit.SECONDS);
    timer.allowCoreThreadTimeOut(true);
  }

  @Override
  public void run(Activity activity, Runnable work) {
    // An earlier interrupt that Truffle does not own is the application's, and is kept for it.
    boolean wasInterrupted = Thread.interrupted();
    Watch outer = begin(new Watch(activity, Thread.currentThread(), System.nanoTime()));
    try {
      if (wasInterrupted && activity.canStop()) {
        TruffleSafepoint.poll(null);
      }
      work.run();
    } finally {
      end(outer);
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void raiseInterruption() {
    TruffleSafepoint.poll(null);
    throw HeddleError.value("the launch was stopped, because its thread was interrupted");
  }

  private synchronized @Nullable Watch begin(Watch watch) {
    Watch outer = current;
    current = watch;
    if (!ticking) {
      tickLater();
    }
    return outer;
  }

  private synchronized void end(@Nullable Watch outer) {
    current = outer;
    if (progress != null) {
      progress.erase();
    }
  }

  private synchronized void tick() {
    ticking = false;
    if (current != null) {
      tickLater();
      if (current.thread.isInterrupted() && current.activity.canStop()) {
        current.activity.stop();
      } else if (progress != null) {
        progress.draw(current.activity, Duration.ofNanos(System.nanoTime() - current.start));
      }
    }
  }

  private void tickLater() {
    ticking = true;
    var _ = timer.schedule(this::tick, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
