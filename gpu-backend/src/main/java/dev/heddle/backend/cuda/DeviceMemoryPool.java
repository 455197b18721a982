package dev.heddle.backend.cuda;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Device memory that is kept for reuse, since allocating and freeing it stalls the GPU. All its
 * users are on one stream, so a block can be handed on while an earlier kernel still has to run.
 */
final class DeviceMemoryPool {
  /** Also keeps the last bytes of an array inside a word that an atomic may read. */
  private static final long SMALLEST = 512;

  /** Other contexts and processes share the device, so no more than this fraction lies idle. */
  private static final int IDLE_SHARE = 8;

  private final Driver driver;
  private final long mostIdle;
  private final Map<Long, Long> sizes = new HashMap<>();
  private final Map<Long, Deque<Long>> idle = new HashMap<>();
  private long idleBytes;

  DeviceMemoryPool(Driver driver, long deviceBytes) {
    this.driver = driver;
    mostIdle = deviceBytes / IDLE_SHARE;
  }

  /** 0 if there is no room. Sizes are rounded up by at most a sixteenth, so that blocks recur. */
  long take(long bytes) {
    long step = Math.max(SMALLEST, Long.highestOneBit(bytes) / 16);
    long size = Math.ceilDiv(Math.max(1, bytes), step) * step;
    Deque<Long> ready = idle.get(size);
    if (ready != null && !ready.isEmpty()) {
      idleBytes -= size;
      return ready.pop();
    }
    long address = driver.allocate(size);
    if (address == 0 && idleBytes > 0) {
      trim();
      address = driver.allocate(size);
    }
    if (address != 0) {
      sizes.put(address, size);
    }
    return address;
  }

  void give(long address) {
    long size = Objects.requireNonNull(sizes.get(address));
    idle.computeIfAbsent(size, _ -> new ArrayDeque<>()).push(address);
    idleBytes += size;
    if (idleBytes > mostIdle) {
      trim();
    }
  }

  void trim() {
    driver.synchronize();
    for (Deque<Long> blocks : idle.values()) {
      while (!blocks.isEmpty()) {
        long address = blocks.pop();
        sizes.remove(address);
        driver.free(address);
      }
    }
    idle.clear();
    idleBytes = 0;
  }

  /** Frees every block, also those in use. */
  void close() {
    sizes.keySet().forEach(driver::free);
  }
}
