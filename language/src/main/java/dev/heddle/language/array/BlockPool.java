package dev.heddle.language.array;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The memory of large arrays. The garbage collector cannot see it, so this counts it and starts the
 * collector in time. Blocks that come back are used again, since a page that is new to the process
 * costs more than most operations do.
 */
final class BlockPool {
  /** Also the most that lies idle. */
  private static final long BETWEEN_COLLECTIONS = 384L << 20;

  /** Asking the system takes time. The heap's limit is small where the machine or container is. */
  private static final long SURELY_THERE =
      Math.min(BETWEEN_COLLECTIONS, Runtime.getRuntime().maxMemory() / 2);

  private static final Cleaner CLEANER = Cleaner.create();

  private final Set<Lease> leases = new HashSet<>();
  private final List<NativeBlock> idle = new ArrayList<>();
  private long leasedBytes;
  private long idleBytes;
  private long sinceCollection;

  /** A block, until its storage is freed or unreachable. */
  final class Lease extends WeakReference<Storage> {
    private final NativeBlock block;

    private Lease(Storage owner, NativeBlock block) {
      super(owner);
      this.block = block;
    }

    MemorySegment segment() {
      return block.segment();
    }

    /** Memory that comes back without the collector gives no reason to start that. */
    void end() {
      synchronized (BlockPool.this) {
        sinceCollection = Math.max(0, sinceCollection - block.bytes());
        takeBack(this);
      }
    }
  }

  /** Counts a small array, which the collector frees by itself. */
  synchronized void count(long bytes) {
    if (isDue(bytes)) {
      collect();
    }
    sinceCollection += bytes;
  }

  synchronized Lease lease(Storage owner, long bytes, boolean zeroed) {
    // Sizes are rounded up by at most a sixteenth, so that they recur.
    long step = Long.highestOneBit(bytes) / 16;
    long size = Math.ceilDiv(bytes, step) * step;
    NativeBlock block = reuse(size);
    if (block == null && isDue(size)) {
      collect();
      block = reuse(size);
    }
    if (block == null) {
      block = fresh(size, bytes);
    } else if (zeroed) {
      block.segment().fill((byte) 0);
    }
    sinceCollection += size;
    leasedBytes += size;
    Lease lease = new Lease(owner, block);
    leases.add(lease);
    CLEANER.register(owner, () -> takeBack(lease));
    return lease;
  }

  private boolean isDue(long bytes) {
    return bytes > BETWEEN_COLLECTIONS - sinceCollection;
  }

  /** The cleaner would come too late for the allocation that is waiting. */
  private void collect() {
    System.gc();
    sinceCollection = 0;
    for (Lease lease : List.copyOf(leases)) {
      if (lease.refersTo(null)) {
        takeBack(lease);
      }
    }
  }

  /** The latest is the most likely to be in a cache. */
  private @Nullable NativeBlock reuse(long size) {
    for (int i = idle.size() - 1; i >= 0; i--) {
      if (idle.get(i).bytes() == size) {
        idleBytes -= size;
        return idle.remove(i);
      }
    }
    return null;
  }

  private NativeBlock fresh(long size, long wanted) {
    trim(BETWEEN_COLLECTIONS - sinceCollection - size);
    if (leasedBytes + size > SURELY_THERE && !fits(wanted)) {
      collect();
      trim(0);
      if (!fits(wanted)) {
        throw NativeBlock.exhausted(wanted);
      }
    }
    return NativeBlock.of(size);
  }

  private boolean fits(long bytes) {
    return bytes <= MachineMemory.forArrays() - leasedBytes - idleBytes;
  }

  private synchronized void takeBack(Lease lease) {
    if (leases.remove(lease)) {
      leasedBytes -= lease.block.bytes();
      idleBytes += lease.block.bytes();
      idle.add(lease.block);
      trim(BETWEEN_COLLECTIONS);
    }
  }

  /** Gives the oldest idle blocks back to the system. */
  synchronized void trim(long most) {
    while (!idle.isEmpty() && idleBytes > most) {
      NativeBlock block = idle.removeFirst();
      idleBytes -= block.bytes();
      block.release().run();
    }
  }
}
