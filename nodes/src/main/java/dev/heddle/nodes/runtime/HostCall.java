package dev.heddle.nodes.runtime;

import dev.heddle.language.array.ZeroCountList;
import dev.heddle.language.backend.Supervisor;
import dev.heddle.nodes.runtime.trace.Trace;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One thread's call into a context, with the calls that Java makes from inside it. */
public final class HostCall {
  final Thread caller = Thread.currentThread();
  final ZeroCountList zeroCounts;

  /** By {@link System#nanoTime}; only if the context has a timeout. */
  final long start;

  // Only the call's own threads touch these.
  @Nullable WorkItem workItem;
  @Nullable Trace trace;
  int exclusive;
  private int units;

  /** The caller's interrupt, which is put aside until Java has control again. */
  boolean wasInterrupted;

  /** Of a launch that it has queued on a GPU, and that another call has waited for. */
  @Nullable RuntimeException failure;

  /** Whether the caller's interrupt status is from before the call. */
  volatile boolean ignoresInterrupt;

  /** The thread that is in the context: the caller, or one with a deep stack that it waits for. */
  volatile Thread runner = caller;

  /** Only the timer touches it. */
  boolean lookedInterrupted;

  private volatile @Nullable String stoppedBecause;
  private Supervisor.@Nullable Activity activity;
  private @Nullable Runnable stopBackground;

  HostCall(ZeroCountList zeroCounts, long start) {
    this.zeroCounts = zeroCounts;
    this.start = start;
  }

  /** Null while it may go on. */
  @Nullable String stoppedBecause() {
    return stoppedBecause;
  }

  /** Any thread may call it. The first reason stays. */
  synchronized void stop(String reason) {
    stoppedBecause = Objects.requireNonNullElse(stoppedBecause, reason);
    if (activity != null) {
      activity.stop();
    }
    if (stopBackground != null) {
      stopBackground.run();
    }
  }

  /** For a wait on the calling thread that has taken its interrupt. */
  public void interrupted() {
    wasInterrupted = true;
    stop(CallInterrupted.BY_THREAD);
  }

  /** Names the launch that a stop must reach, and gives the one before. */
  public synchronized Supervisor.@Nullable Activity watch(Supervisor.@Nullable Activity next) {
    Supervisor.Activity before = activity;
    activity = next;
    if (next != null && stoppedBecause != null) {
      next.stop();
    }
    return before;
  }

  /** Says how to stop the launches that it has queued on a GPU; null once they have ended. */
  public synchronized void leaveRunning(@Nullable Runnable stop) {
    stopBackground = stop;
    if (stop != null && stoppedBecause != null) {
      stop.run();
    }
  }

  /** How many units it is inside. */
  public int units() {
    return units;
  }

  public void addUnits(int count) {
    units += count;
  }
}
