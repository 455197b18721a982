package dev.heddle.spark;

import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskInterruptListener;
import org.jspecify.annotations.Nullable;

/**
 * Stops Heddle when Spark kills the task. By default Spark only sets a flag, which no kernel looks
 * at.
 */
final class KillWatch {
  private static final long RETRY_MILLIS = 20;

  private final TaskContext task;
  private @Nullable Thread caller;
  private boolean hasInterrupted;

  KillWatch(TaskContext task) {
    this.task = task;
    task.addTaskInterruptListener(
        (TaskInterruptListener) (_, _) -> Thread.startVirtualThread(this::stopCall));
  }

  /** Does work that calls Heddle. It throws Spark's own exception if the task is killed. */
  <T> T during(Supplier<T> work) {
    enter();
    try {
      task.killTaskIfInterrupted();
      return work.get();
    } catch (RuntimeException e) {
      task.killTaskIfInterrupted();
      throw e;
    } finally {
      leave();
    }
  }

  private synchronized void enter() {
    caller = Thread.currentThread();
  }

  /** Spark's own code must not see the interrupt, since HDFS takes one for a failure. */
  private synchronized void leave() {
    caller = null;
    if (hasInterrupted) {
      Thread.interrupted();
    }
  }

  /**
   * An interrupt from just before a call does not stop it, so this tries until the work has ended.
   */
  private synchronized void stopCall() {
    try {
      while (caller != null) {
        hasInterrupted = true;
        caller.interrupt();
        wait(RETRY_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
