package dev.heddle.language.array;

import dev.heddle.language.monitor.Totals;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The memory of all but the smallest arrays. Blocks that come back are used again, since a page
 * that is new to the process costs more than most operations do.
 */
final class BlockPool {
  /** More lies idle only while more than that is in use. */
  private static final long MOST_IDLE = 384L << 20;

  /** This much may lie idle although a new block is needed. */
  private static final long ALWAYS_IDLE = 16L << 20;

  /** Asking the system takes time. The heap's limit is small where the machine or container is. */
  private static final long SURELY_THERE =
      Math.min(MOST_IDLE, Runtime.getRuntime().maxMemory() / 2);

  private static final Cleaner CLEANER = Cleaner.create();

  private final List<Lease> leases = new ArrayList<>();

  /** The leases that have ended and whose blocks are idle, oldest first. */
  private final Map<Long, Deque<Lease>> idleBySize = new HashMap<>();

  private long endings;

  private long leasedBytes;
  private long mostLeasedBytes;
  private long idleBytes;

  /** A block, until its storage is freed or unreachable. */
  final class Lease extends WeakReference<Storage> {
    private final NativeBlock block;
    private final Cleaner.Cleanable cleanable;

    /** In the list; negative once it has ended. */
    private int place = leases.size();

    /** How many others ended before it. */
    private long ending;

    private Lease(Storage owner, NativeBlock block) {
      super(owner);
      this.block = block;
      cleanable = CLEANER.register(owner, () -> takeBack(this));
    }

    MemorySegment segment() {
      return block.segment();
    }

    void end() {
      clear();
      cleanable.clean();
    }
  }

  synchronized Lease lease(Storage owner, long bytes, boolean zeroed) {
    // Sizes are rounded up by at most a sixteenth, so that they recur.
    long step = Math.max(1, Long.highestOneBit(bytes) / 16);
    long size = Math.ceilDiv(bytes, step) * step;
    NativeBlock block = reuse(size);
    if (block == null) {
      block = fresh(size, bytes);
    } else if (zeroed) {
      block.segment().fill((byte) 0);
    }
    leasedBytes += size;
    Totals.ARRAY_BYTES.add(size);
    mostLeasedBytes = Math.max(mostLeasedBytes, leasedBytes);
    Lease lease = new Lease(owner, block);
    leases.add(lease);
    return lease;
  }

  /** The latest is the most likely to be in a cache. */
  private @Nullable NativeBlock reuse(long size) {
    Deque<Lease> alike = idleBySize.get(size);
    return alike == null || alike.isEmpty() ? null : leaveIdle(alike.removeLast());
  }

  private NativeBlock leaveIdle(Lease ended) {

    idleBytes -= ended.block.bytes();
    Totals.IDLE_BYTES.add(-ended.block.bytes());
    return ended.block;
  }

  private NativeBlock fresh(long size, long wanted) {
    // Sizes that never recur must not pile up, but those that take turns should all stay.
    trim(Math.clamp(mostLeasedBytes, ALWAYS_IDLE, MOST_IDLE));
    if (size >= NativeBlock.SMALLEST_CLOSED && leasedBytes + size > SURELY_THERE && !fits(wanted)) {
      trim(0);
      if (!fits(wanted)) {
        collect();
        trim(0);
      }
      if (!fits(wanted)) {
        throw NativeBlock.exhausted(wanted);
      }
    }
    return NativeBlock.of(size);
  }

  private boolean fits(long bytes) {
    return bytes <= MachineMemory.forArrays() - leasedBytes - idleBytes;
  }

  /** The last step before a refusal. The cleaner would come too late for it. */
  private void collect() {
    System.gc();
    for (Lease lease : List.copyOf(leases)) {
      if (lease.refersTo(null)) {
        takeBack(lease);
      }
    }
  }

  private synchronized void takeBack(Lease lease) {
    if (lease.place >= 0) {
      Lease last = leases.getLast();
      leases.set(lease.place, last);
      last.place = lease.place;
      leases.removeLast();
      lease.place = -1;
      lease.ending = endings++;
      long size = lease.block.bytes();
      leasedBytes -= size;
      idleBytes += size;
      Totals.ARRAY_BYTES.add(-size);
      Totals.IDLE_BYTES.add(size);

      idleBySize.computeIfAbsent(size, _ -> new ArrayDeque<>()).addLast(lease);
      trim(Math.max(MOST_IDLE, leasedBytes));
    }
  }

  /** Gives the oldest idle blocks back to the system. */
  synchronized void trim(long most) {
    while (idleBytes > most) {
      Deque<Lease> oldest =
          idleBySize.values().stream()
              .filter(alike -> !alike.isEmpty())
              .min(Comparator.comparingLong(alike -> alike.getFirst().ending))
              .orElseThrow();
      leaveIdle(oldest.removeFirst()).release().run();
    }
  }
}
