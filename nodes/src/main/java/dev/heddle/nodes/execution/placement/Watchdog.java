package dev.heddle.nodes.execution.placement;

import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.backend.Supervisor;
import dev.heddle.nodes.runtime.HostCall;
import dev.heddle.nodes.runtime.InterpreterLock;
import dev.heddle.nodes.runtime.SharedTimer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Ties each running launch to its call, so that stopping that stops it, and shows a long one's
 * progress.
 */
final class Watchdog implements Supervisor {
  private static final long TICK_MILLIS = 50;

  private final InterpreterLock lock;
  private final @Nullable ProgressLine progress;
  private final boolean staysAtSafepoints;

  // The launch that the progress line is for.
  private @Nullable Activity shown;
  private long start;
  private boolean isTicking;

  Watchdog(InterpreterLock lock, @Nullable ProgressLine progress, boolean staysAtSafepoints) {
    this.lock = lock;
    this.progress = progress;
    this.staysAtSafepoints = staysAtSafepoints;
  }

  @Override
  public void run(Activity watched, Runnable work) {
    run(watched, work, false);
  }

  @Override
  public void runConcurrently(Activity watched, Runnable work) {
    run(watched, work, true);
  }

  @Override
  public void withoutContext(Runnable work) {
    lock.without(work);
  }

  private void run(Activity watched, Runnable work, boolean isConcurrent) {
    HostCall call = lock.current();
    Runnable placed = staysAtSafepoints && watched.canStop() ? () -> runAside(watched, work) : work;
    Activity outer = call.watch(watched);
    show(watched);
    try {
      // Native code learns of Context.interrupt only by the thread's status, which may have been
      // cleared.
      if (watched.canStop()) {
        TruffleSafepoint.poll(null);
      }
      if (isConcurrent) {
        lock.without(placed);
      } else {
        placed.run();
      }
    } finally {
      call.watch(outer);
      show(outer);
    }
  }

  /**
   * A sampling profiler sees only a thread that can stop at a safepoint, so another one enters the
   * native code.
   */
  private void runAside(Activity watched, Runnable work) {
    CountDownLatch done = new CountDownLatch(1);
    CompletableFuture<Void> running =
        CompletableFuture.runAsync(work).whenComplete((_, _) -> done.countDown());
    try {
      lock.await(done::await, Duration.ofNanos(Long.MAX_VALUE));
    } finally {
      if (done.getCount() > 0) {
        watched.stop();
      }
      running.join();
    }
  }

  @Override
  public Background leaveRunning(Runnable stop) {
    HostCall call = lock.current();
    call.leaveRunning(stop);
    return new Background() {
      @Override
      public void end() {
        call.leaveRunning(null);
      }

      @Override
      public void raiseInterruption() {
        raiseFor(call);
      }
    };
  }

  @Override
  public void raiseInterruption() {
    raiseFor(lock.current());
  }

  private static void raiseFor(HostCall call) {
    InterpreterLock.throwIfStopped(call);
    throw new IllegalStateException("a launch was stopped, but not its call");
  }

  private void show(@Nullable Activity next) {
    if (progress != null) {
      synchronized (this) {
        shown = next;
        start = System.nanoTime();
        progress.endActivity();
        if (next != null && !isTicking) {
          tickLater();
        }
      }
    }
  }

  void eraseProgress() {
    if (progress != null) {
      synchronized (this) {
        progress.erase();
      }
    }
  }

  private synchronized void tick() {
    isTicking = false;
    if (shown != null && progress != null) {
      tickLater();
      progress.draw(shown, Duration.ofNanos(System.nanoTime() - start));
    }
  }

  private void tickLater() {
    isTicking = true;
    SharedTimer.schedule(this::tick, TICK_MILLIS);
  }
}
