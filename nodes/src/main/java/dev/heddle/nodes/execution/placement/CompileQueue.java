package dev.heddle.nodes.execution.placement;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.runtime.InterpreterLock;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One context's work for the compiler thread, which all contexts share. It enters none of them. */
public final class CompileQueue implements AutoCloseable {
  private static final ThreadPoolExecutor THREAD =
      new ThreadPoolExecutor(
          0,
          1,
          2,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Thread.ofPlatform()
              .daemon()
              .inheritInheritableThreadLocals(false)
              .name("heddle-compiler")
              .stackSize(64L << 20)
              .factory());

  private final Set<Task<?>> unfinished = ConcurrentHashMap.newKeySet();

  /** Work that is done once, by the compiler thread or by one that cannot wait for it. */
  public static final class Task<T> {
    private final AtomicReference<@Nullable Supplier<T>> work;
    private final CompletableFuture<T> result = new CompletableFuture<>();

    /** It is done when it is first awaited, unless it is submitted. */
    Task(Supplier<T> work) {
      this.work = new AtomicReference<>(work);
    }

    public boolean isDone() {
      return result.isDone();
    }

    /** Does the work here if it has not begun, since another context's may be ahead of it. */
    public T await() {
      run();
      try {
        return result.join();
      } catch (CompletionException e) {
        throw e.getCause() instanceof HeddleError error ? error.copy() : e;
      }
    }

    /**
     * Waits at most so long for the compiler thread. Other threads may use the context, and the
     * call can be stopped.
     */
    public void awaitDone(InterpreterLock lock, Duration longest) {
      CountDownLatch done = new CountDownLatch(1);
      var _ = result.whenComplete((_, _) -> done.countDown());
      lock.without(() -> lock.await(done::await, longest));
    }

    /** Skips the work, or else hands its result to {@code disposal}, whenever that comes. */
    public void discard(Consumer<T> disposal) {
      skip();
      var _ = result.thenAccept(disposal);
    }

    private void skip() {
      if (work.getAndSet(null) != null) {
        result.cancel(false);
      }
    }

    private void run() {
      Supplier<T> claimed = work.getAndSet(null);
      if (claimed != null) {
        var _ = result.completeAsync(claimed, Runnable::run);
      }
    }
  }

  <T> Task<T> submit(Supplier<T> work) {
    Task<T> task = new Task<>(work);
    unfinished.add(task);
    var _ = task.result.whenComplete((_, _) -> unfinished.remove(task));
    THREAD.execute(task::run);
    return task;
  }

  /** Waits for what has begun, since a JVM that exits under LLVM may crash. */
  @Override
  public void close() {
    unfinished.forEach(Task::skip);
    unfinished.forEach(task -> task.result.handle((_, _) -> true).join());
  }
}
