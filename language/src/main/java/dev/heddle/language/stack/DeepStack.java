package dev.heddle.language.stack;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** A thread whose stack has room for any program within the limits. Unused pages cost nothing. */
public final class DeepStack extends Thread {
  private static final long BYTES = 256L << 20;

  /**
   * Abandons work that has turned out to be deep, for its caller to start again by {@link #call}.
   */
  public static final class Needed extends RuntimeException {
    private static final long serialVersionUID = 1;

    private Needed() {
      super(null, null, false, false);
    }
  }

  private DeepStack(Runnable task) {
    super(null, task, "heddle-deep-stack", BYTES);
    setDaemon(true);
  }

  public static boolean isCurrent() {
    return currentThread() instanceof DeepStack;
  }

  /** Throws {@link Needed} on any other kind of thread. */
  public static void require() {
    if (!isCurrent()) {
      throw new Needed();
    }
  }

  /** Waits for the work, even if this thread is interrupted, and throws what it throws. */
  public static <T> T call(Supplier<T> work) {
    AtomicBoolean wasInterrupted = new AtomicBoolean();
    try {
      return call(work, () -> wasInterrupted.set(true));
    } finally {
      if (wasInterrupted.get()) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** The same, but an interrupt goes to {@code interrupted} at once, and is not kept. */
  public static <T> T call(Supplier<T> work, Runnable interrupted) {
    if (isCurrent()) {
      return work.get();
    }
    CompletableFuture<T> result =
        CompletableFuture.supplyAsync(work, task -> new DeepStack(task).start());
    while (true) {
      try {
        return result.get();
      } catch (InterruptedException _) {
        interrupted.run();
      } catch (ExecutionException e) {
        if (e.getCause() instanceof Error error) {
          throw error;
        }
        throw e.getCause() instanceof RuntimeException failure
            ? failure
            : new CompletionException(e.getCause());
      }
    }
  }
}
