package dev.heddle.backend.cpu;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.BooleanSupplier;

/**
 * Work on a range of numbers, for all cores. Each worker starts on the same share every time, whose
 * memory it may still have in its cache, and then helps the others. It can pause between chunks.
 */
final class SharedRange extends WorkerPool.Job {
  /** The cursors are two cache lines apart. */
  private static final int SPACING = 16;

  /** Runs the numbers from {@code begin} up to {@code end}. Worker 0 is the calling thread. */
  interface Task {
    void run(int worker, long begin, long end);
  }

  private final long count;
  private final long chunk;
  private final long chunks;
  private final int workers;
  private final Task task;
  private final BooleanSupplier shouldPause;

  /** For each share, how many of its chunks were taken. */
  private final AtomicLongArray taken;

  private volatile boolean isPaused;

  /** Each worker asks {@code shouldPause} after each of its chunks. */
  SharedRange(int workers, long count, long chunk, Task task, BooleanSupplier shouldPause) {
    super(workers);
    this.workers = workers;
    this.count = count;
    this.chunk = chunk;
    this.task = task;
    this.shouldPause = shouldPause;
    chunks = Math.ceilDiv(count, chunk);
    taken = new AtomicLongArray(workers * SPACING);
  }

  /** Goes on with the work. False if it has paused; no worker is at it either way. */
  boolean advance() {
    isPaused = false;
    WorkerPool.SHARED.run(this);
    return !isPaused;
  }

  @Override
  boolean work(int worker) {
    for (int turn = 0; turn < workers; turn++) {
      int share = (worker + turn) % workers;
      long first = chunks * share / workers;
      long size = chunks * (share + 1) / workers - first;
      while (!isPaused && taken.get(share * SPACING) < size) {
        long next = taken.getAndIncrement(share * SPACING);
        if (next < size) {
          long begin = (first + next) * chunk;
          task.run(worker, begin, Math.min(count, begin + chunk));
          if (shouldPause.getAsBoolean()) {
            isPaused = true;
          } else if (worker != 0 && WorkerPool.SHARED.isContended()) {
            return true;
          }
        }
      }
    }
    return false;
  }
}
