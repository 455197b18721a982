package dev.heddle.backend.cpu;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The threads of one context. The caller is worker 0, and never waits for a worker that has not
 * begun, so a short job is not held up by a slow wake.
 */
final class WorkerPool implements AutoCloseable {
  /** What a kernel may take of a worker's stack. Unused pages cost nothing. */
  static final int LARGEST_FRAME = 32 << 20;

  /** Launches often follow each other closely, and a parked thread is slow to wake. */
  private static final long SPIN_NANOS = 1_000_000;

  private static final int CLOSED = Integer.MIN_VALUE;

  private final int size;
  private final List<Thread> threads = new ArrayList<>();
  private final AtomicLong jobs = new AtomicLong();
  private volatile @Nullable Job current;
  private volatile boolean closed;

  /** {@code state} counts the workers inside, and has the sign bit once no more may join. */
  private record Job(int workers, IntConsumer work, Thread caller, int core, AtomicInteger state) {
    void join(int worker, Cores cores) {
      cores.leave(core, workers);
      if (worker < workers && state.getAndUpdate(n -> n < 0 ? n : n + 1) >= 0) {
        try {
          work.accept(worker);
        } finally {
          if (state.decrementAndGet() == CLOSED) {
            LockSupport.unpark(caller);
          }
        }
      }
    }
  }

  WorkerPool(int size) {
    this.size = size;
  }

  int size() {
    return size;
  }

  /** Runs {@code work} on up to {@code workers} threads. Worker 0 must leave nothing undone. */
  void run(int workers, IntConsumer work) {
    while (threads.size() < workers - 1) {
      int worker = threads.size() + 1;
      threads.add(start(worker, () -> serve(worker)));
    }
    Job job = new Job(workers, work, Thread.currentThread(), Cores.current(), new AtomicInteger());
    current = job;
    jobs.incrementAndGet();
    for (int i = 0; i < workers - 1; i++) {
      LockSupport.unpark(threads.get(i));
    }
    try {
      work.accept(0);
    } finally {
      job.state.addAndGet(CLOSED);
      await(() -> job.state.get() == CLOSED);
      current = null;
    }
  }

  /**
   * For work that the caller's stack may be too small for: a new thread takes the caller's part.
   */
  void runOnLargeStacks(int workers, IntConsumer work) {
    Thread caller = Thread.currentThread();
    CompletableFuture<Void> ran =
        CompletableFuture.runAsync(() -> run(workers, work), task -> start(0, task));
    // Joining would hide an interrupt from the supervisor.
    var _ = ran.whenComplete((_, _) -> LockSupport.unpark(caller));
    await(ran::isDone);
    ran.join();
  }

  private static Thread start(int worker, Runnable task) {
    return Thread.ofPlatform()
        .daemon()
        .name("heddle-worker-" + worker)
        .stackSize(LARGEST_FRAME + (1L << 20))
        .start(task);
  }

  private void serve(int worker) {
    Cores cores = new Cores();
    while (!closed) {
      // Jobs are told apart by number, so that an idle worker keeps no launch's arrays alive.
      long seen = jobs.get();
      joinCurrent(worker, cores);
      // An interrupt that stayed set would keep an idle worker from parking.
      await(() -> Thread.interrupted() || closed || jobs.get() != seen);
    }
  }

  private void joinCurrent(int worker, Cores cores) {
    Job job = current;
    if (job != null) {
      job.join(worker, cores);
    }
  }

  /**
   * An interrupt does not end the wait, since native code may still be using the launch's memory.
   * It stays set, for the supervisor to see.
   */
  private static void await(BooleanSupplier done) {
    long start = System.nanoTime();
    while (!done.getAsBoolean()) {
      if (System.nanoTime() - start < SPIN_NANOS) {
        Thread.onSpinWait();
      } else {
        LockSupport.park();
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    threads.forEach(LockSupport::unpark);
  }
}
