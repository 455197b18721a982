package dev.heddle.language.array;

import com.sun.management.OperatingSystemMXBean;
import dev.heddle.language.diagnostic.HeddleError;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;

/** Counts array memory, which the garbage collector cannot see, and starts it in time. */
final class MemoryPressure {
  private static final long BETWEEN_COLLECTIONS = 512L << 20;

  private long held;
  private long sinceCollection;

  void beforeAllocating(long bytes) {
    if (dueForCollection(bytes)) {
      System.gc();
      // The system would grant more than it has, and then kill the process as it is zeroed.
      long total =
          ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
      if (!awaitRoom(total - total / 16 - bytes)) {
        throw exhausted(bytes);
      }
    }
  }

  private synchronized boolean dueForCollection(long bytes) {
    if (bytes < BETWEEN_COLLECTIONS - sinceCollection) {
      sinceCollection += bytes;
      return false;
    }
    sinceCollection = 0;
    return true;
  }

  /** Gives the cleaner a moment to free what the collection found. */
  private synchronized boolean awaitRoom(long most) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(2);
    try {
      while (most >= 0 && held > most && System.nanoTime() < deadline) {
        wait(50);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return held <= most;
  }

  /** Memory that was freed without the collector gives no reason to start that. */
  synchronized void freedEarly(long bytes) {
    sinceCollection = Math.max(0, sinceCollection - bytes);
  }

  synchronized void held(long change) {
    held += change;
    if (change < 0) {
      notifyAll();
    }
  }

  static HeddleError exhausted(long bytes) {
    return HeddleError.value("there is not enough memory for an array of " + bytes + " bytes");
  }
}
