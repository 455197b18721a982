package dev.heddle.backend.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The worker threads of the whole JVM. The caller of a job is its worker 0, and never waits for a
 * worker that has not begun, so a short job is not held up by a slow wake or by another's job.
 * While several jobs are open, the workers take one chunk of each in rotation.
 */
final class WorkerPool {
  static final WorkerPool SHARED = new WorkerPool();

  /** What a kernel may take of a worker's stack. Unused pages cost nothing. */
  static final int LARGEST_FRAME = 32 << 20;

  /** Launches often follow each other closely, and a parked thread is slow to wake. */
  private static final long SPIN_NANOS = 1_000_000;

  /** A worker that has been idle so long ends, so that a JVM done with Heddle keeps no thread. */
  private static final long IDLE_NANOS = 2_000_000_000L;

  private final int cores = Runtime.getRuntime().availableProcessors();
  private final List<Worker> threads = new ArrayList<>();

  /** Not 0 while several jobs are open. Native code looks at it between two chunks. */
  private final MemorySegment contended = Arena.global().allocate(JAVA_LONG);

  /** The threads that are running a job that could be shared. */
  private final AtomicInteger callers = new AtomicInteger();

  private volatile @Nullable Job first;
  private volatile long changes;
  private volatile int openJobs;
  private int demand;

  /** Work for up to so many workers. It can be run any number of times, but not twice at once. */
  abstract static class Job {
    /** For each worker number but the caller's, whether a thread has taken it. */
    private final AtomicInteger[] seats;

    private volatile @Nullable Job next;
    private volatile boolean isOpen;
    private volatile @Nullable Thread waiting;
    private int callersCore;

    Job(int workers) {
      seats = new AtomicInteger[workers - 1];
      for (int seat = 0; seat < seats.length; seat++) {
        seats[seat] = new AtomicInteger();
      }
    }

    /**
     * Worker 0 must leave nothing undone. Another one returns true if it has left early, because
     * the pool {@link #isContended}.
     */
    abstract boolean work(int worker);

    private boolean join(int preferred, CoreAffinity own) {
      for (int tried = 0; tried < seats.length && isOpen; tried++) {
        int seat = (preferred + tried) % seats.length;
        if (seats[seat].compareAndSet(0, 1)) {
          try {
            own.leave(callersCore, seats.length + 1);
            return isOpen && work(seat + 1);
          } finally {
            seats[seat].set(0);
            LockSupport.unpark(waiting);
          }
        }
      }
      return false;
    }

    /**
     * An interrupt does not end the wait, since native code may still be using the launch's memory.
     * It stays set, for the supervisor to see.
     */
    private void awaitWorkers() {
      long start = System.nanoTime();
      for (AtomicInteger seat : seats) {
        while (seat.get() != 0) {
          if (waiting != null) {
            LockSupport.park();
          } else if (System.nanoTime() - start > SPIN_NANOS) {
            waiting = Thread.currentThread();
          } else {
            Thread.onSpinWait();
          }
        }
      }
      waiting = null;
    }
  }

  private WorkerPool() {}

  boolean isContended() {
    return openJobs > 1;
  }

  /** The address of a word that is not 0 while the pool {@link #isContended}. */
  long contentionFlag() {
    return contended.address();
  }

  void run(Job job) {
    if (job.seats.length == 0) {
      job.work(0);
      return;
    }
    try {
      // Once each core has a caller, a worker could only take one's time and keep another waiting.
      if (callers.incrementAndGet() >= Math.max(2, cores)) {
        job.work(0);
      } else {
        share(job);
      }
    } finally {
      callers.decrementAndGet();
    }
  }

  private void share(Job job) {
    job.callersCore = CoreAffinity.current();
    open(job);
    try {
      job.work(0);
    } finally {
      close(job);
      job.awaitWorkers();
    }
  }

  /**
   * For work that the caller's stack may be too small for: a new thread takes the caller's part.
   */
  void runOnLargeStacks(Job job) {
    Thread caller = Thread.currentThread();
    CompletableFuture<Void> ran =
        CompletableFuture.runAsync(() -> run(job), task -> newThread(0, task).start());
    // Joining would hide an interrupt from the supervisor.
    var _ = ran.whenComplete((_, _) -> LockSupport.unpark(caller));
    while (!ran.isDone()) {
      LockSupport.park();
    }
    ran.join();
  }

  /** One job gets the threads that it asks for; several together get no more than the cores. */
  private synchronized void open(Job job) {
    int wanted = Math.max(job.seats.length, Math.min(demand + job.seats.length, cores - 1));
    while (threads.size() < wanted) {
      Worker worker = new Worker(threads.size());
      worker.thread.start();
      threads.add(worker);
    }
    demand += job.seats.length;
    job.isOpen = true;
    job.next = first;
    first = job;
    setOpenJobs(openJobs + 1);
    for (int i = 0; i < wanted; i++) {
      Worker worker = threads.get(i);
      if (worker.isParked) {
        LockSupport.unpark(worker.thread);
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private synchronized void close(Job job) {
    job.isOpen = false;
    demand -= job.seats.length;
    if (first == job) {
      first = job.next;
    }
    for (Job before = first; before != null; before = before.next) {
      if (before.next == job) {
        before.next = job.next;
      }
    }
    job.next = null;
    setOpenJobs(openJobs - 1);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the holder of the lock writes.
  private void setOpenJobs(int count) {
    if (count > 1 != openJobs > 1) {
      contended.set(JAVA_LONG, 0, count > 1 ? 1 : 0);
    }
    openJobs = count;
    // A worker that was at a job as it closed has not seen those after it.
    if (count > 0) {
      changes++;
    }
  }

  private synchronized boolean retire(Worker worker, long seen) {
    return changes == seen && threads.remove(worker);
  }

  private static Thread newThread(int worker, Runnable task) {
    return Thread.ofPlatform()
        .daemon()
        .inheritInheritableThreadLocals(false)
        .name("heddle-worker-" + worker)
        .stackSize(LARGEST_FRAME + (1L << 20))
        .unstarted(task);
  }

  private final class Worker {
    private final int seat;
    private final Thread thread;
    private volatile boolean isParked;

    Worker(int seat) {
      this.seat = seat;
      thread = newThread(seat + 1, this::serve);
    }

    private void serve() {
      CoreAffinity own = new CoreAffinity();
      long seen;
      do {
        seen = changes;
      } while (visitJobs(own) || awaitChange(seen) || !retire(this, seen));
    }

    /** True if one has work left. */
    private boolean visitJobs(CoreAffinity own) {
      boolean hasMore = false;
      for (Job job = first; job != null; job = job.next) {
        hasMore |= job.join(seat, own);
      }
      return hasMore;
    }

    private boolean awaitChange(long seen) {
      long start = System.nanoTime();
      for (long idle = 0; changes == seen && idle < IDLE_NANOS; idle = System.nanoTime() - start) {
        if (isParked) {
          // An interrupt that stayed set would keep it from parking.
          Thread.interrupted();
          LockSupport.parkNanos(IDLE_NANOS - idle);
        } else if (idle > SPIN_NANOS) {
          isParked = true;
        } else {
          Thread.onSpinWait();
        }
      }
      isParked = false;
      return changes != seen;
    }
  }
}
