package dev.heddle.nodes.runtime;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.array.MemoryQuota;
import dev.heddle.language.diagnostic.HeddleError;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets the threads of a context into its Java code one at a time. A call gives the lock up while it
 * runs native code, LLVM or the host's code, and where a loop or function of the program starts, if
 * another has waited. To the code around such a place, it is as if Java had had control.
 */
public final class InterpreterLock {
  /** The lock is mostly held for less time than a thread needs to sleep and wake. */
  private static final int SPINS = 500;

  /** After waiting this long, a thread asks the holder to make way. */
  private static final long PATIENCE_MILLIS = 1;

  private static final long POLL_MILLIS = 10;

  private final Semaphore permit = new Semaphore(1, true);

  @SuppressWarnings(
      "ThreadLocalUsage") // A thread may be in several contexts, and each call removes its entry.
  private final ThreadLocal<@Nullable HostCall> own = new ThreadLocal<>();

  private final MemoryQuota quota;
  private final CallWatcher watcher;
  private final Runnable handOver;

  private volatile boolean needsAttention;

  // The permit guards these.
  private @Nullable HostCall holder;
  private HostCall latest;
  private int calls;
  private long switches;

  /** A wait that gives up after some time. */
  public interface TimedWait {
    boolean await(long time, TimeUnit unit) throws InterruptedException;
  }

  /** {@code handOver} ends what a call has left under way, before another one goes on. */
  @SuppressWarnings("NullAway") // The watcher only keeps it.
  InterpreterLock(TruffleLanguage.Env env, MemoryQuota quota, Runnable handOver) {
    this.quota = quota;
    this.handOver = handOver;
    watcher = new CallWatcher(env, this);
    latest = new HostCall(quota.zeroCounts(), 0);
  }

  /** The call that this thread works for, whether or not it holds the lock. */
  public @Nullable HostCall ownCall() {
    return own.get();
  }

  /** The call that holds the lock. Only its threads may ask. */
  public HostCall current() {
    return latest;
  }

  /** Whether other threads are in the middle of calls. */
  public boolean isShared() {
    return calls > 1;
  }

  /** Changes whenever the lock passes to another call. */
  public long switches() {
    return switches;
  }

  /** Does work for the host, with the lock. */
  public <T> T enter(Supplier<T> work) {
    HostCall call = own.get();
    if (call == null) {
      return startCall(work);
    }
    if (call.equals(holder)) {
      return work.get();
    }
    try {
      reacquire(call, false);
      return work.get();
    } finally {
      release();
    }
  }

  private <T> T startCall(Supplier<T> work) {
    HostCall call = new HostCall(quota.newZeroCounts(), watcher.now());
    // An interrupt from before the call is the application's, and is kept for it.
    call.wasInterrupted = Thread.interrupted();
    own.set(call);
    watcher.add(call);
    try {
      if (!tryAcquire()) {
        awaitPermit(call);
      }
      calls++;
      try {
        take(call);
        return work.get();
      } finally {
        calls--;
        release();
      }
    } finally {
      watcher.remove(call);
      own.remove();
      if (call.wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Does part of a call's work on a thread of Heddle's own, while the caller waits. */
  public <T> T workFor(@Nullable HostCall call, Supplier<T> work) {
    own.set(call);
    try {
      return work.get();
    } finally {
      own.remove();
    }
  }

  private boolean tryAcquire() {
    for (int spin = 0; spin < SPINS && !needsAttention; spin++) {
      if (permit.tryAcquire()) {
        return true;
      }
      Thread.onSpinWait();
    }
    return false;
  }

  /** It throws if the call is stopped first. */
  private void awaitPermit(HostCall call) {
    for (long millis = PATIENCE_MILLIS;
        !await(call, permit::tryAcquire, millis);
        millis = POLL_MILLIS) {
      needsAttention = true;
      throwIfStopped(call);
    }
    needsAttention = false;
  }

  private static boolean await(HostCall call, TimedWait wait, long millis) {
    try {
      return wait.await(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException _) {
      call.interrupted();
      return false;
    }
  }

  /** It has the lock afterwards even if it throws, since the call must clean up. */
  private void reacquire(HostCall call, boolean queues) {
    boolean has = !queues && tryAcquire();
    try {
      if (!has) {
        awaitPermit(call);
        has = true;
      }
    } finally {
      while (!has) {
        needsAttention = true;
        has = await(call, permit::tryAcquire, POLL_MILLIS);
      }
      take(call);
    }
    RuntimeException failure = call.failure;
    if (failure != null) {
      call.failure = null;
      throw failure;
    }
  }

  private void take(HostCall call) {
    holder = call;
    HostCall before = latest;
    if (!call.equals(before)) {
      latest = call;
      switches++;
      quota.setZeroCounts(call.zeroCounts);
      try {
        if (calls > 1) {
          handOver.run();
        }
      } catch (HeddleError | CallInterrupted error) {
        before.failure = error;
      }
    }
  }

  private void release() {
    holder = null;
    permit.release();
  }

  /** Does work that touches nothing of the context. Any thread may call it. */
  public void without(Runnable work) {
    HostCall call = own.get();
    if (call == null || !call.equals(holder) || call.exclusive > 0) {
      work.run();
      return;
    }
    release();
    try {
      work.run();
    } finally {
      reacquire(call, false);
    }
  }

  /** Runs the host's code. That may wait for another thread, so the lock always goes. */
  public <T> T callHost(Supplier<T> work) {
    HostCall call = own.get();
    if (call == null || !call.equals(holder)) {
      return work.get();
    }
    boolean restores = call.wasInterrupted;
    if (restores) {
      call.ignoresInterrupt = true;
      Thread.currentThread().interrupt();
    }
    release();
    try {
      return work.get();
    } finally {
      if (restores) {
        call.wasInterrupted = Thread.interrupted();
        call.ignoresInterrupt = false;
      }
      reacquire(call, false);
    }
  }

  /** Keeps the lock during work that leaves the context unfit for other calls. */
  public void exclusively(Runnable work) {
    HostCall call = latest;
    call.exclusive++;
    try {
      work.run();
    } finally {
      call.exclusive--;
    }
  }

  /**
   * Waits at most so long, with or without the lock, and throws if the call is stopped meanwhile.
   */
  public void await(TimedWait wait, Duration longest) {
    HostCall call = Objects.requireNonNullElse(own.get(), latest);
    long start = System.nanoTime();
    while (!await(call, wait, PATIENCE_MILLIS) && System.nanoTime() - start < longest.toNanos()) {
      throwIfStopped(call);
    }
  }

  void askForAttention() {
    needsAttention = true;
  }

  /** Ends the call if it has been stopped, and lets waiting threads go first. */
  public void poll() {
    if (needsAttention) {
      attend();
    }
  }

  @TruffleBoundary
  private void attend() {
    HostCall call = holder;
    if (call != null && call.equals(own.get())) {
      throwIfStopped(call);
      needsAttention = false;
      if (call.exclusive == 0 && permit.hasQueuedThreads()) {
        release();
        reacquire(call, true);
      }
    }
  }

  /** Truffle's own reasons come first, since it interrupts a thread for those too. */
  public static void throwIfStopped(HostCall call) {
    TruffleSafepoint.poll(null);
    String reason = call.stoppedBecause();
    if (reason != null) {
      throw new CallInterrupted(reason);
    }
  }
}
