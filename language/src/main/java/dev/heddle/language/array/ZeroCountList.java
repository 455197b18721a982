package dev.heddle.language.array;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The storages of one call from Java that no variable refers to, as in deferred reference counting.
 * Temporaries are not counted, so such a storage may still be in use. Work that began at a {@link
 * #mark} frees only what was listed since, which no enclosing work can be holding.
 */
public final class ZeroCountList {
  /** They are weak, so that the collector can find a temporary of a statement that is not over. */
  private MemoryQuota.@Nullable Charge[] entries = new MemoryQuota.Charge[16];

  private int size;

  private int hostCalls;

  /** Storages born before this may be held by work that waits for the host. */
  private long firstOfHostCall;

  private boolean isSuspended;

  private final MemoryQuota quota;

  ZeroCountList(MemoryQuota quota) {
    this.quota = quota;
  }

  public int mark() {
    return size;
  }

  /** Frees what has been listed since the mark, unless it has been referred to again. */
  public void freeUnreferenced(int mark) {
    while (size > mark && !isSuspended) {
      Storage storage = Objects.requireNonNull(entries[--size]).get();
      entries[size] = null;
      if (storage != null) {
        storage.leaveList();
      }
    }
  }

  /**
   * Does work for the host. If Heddle has called the host, the work may assign a global whose old
   * value a waiting expression has read, so an older storage is pinned when its count ends.
   */
  public <T> T duringHostCall(Supplier<T> work) {
    long outer = firstOfHostCall;
    firstOfHostCall = hostCalls++ == 0 ? 0 : quota.births();
    try {
      return work.get();
    } finally {
      hostCalls--;
      firstOfHostCall = outer;
    }
  }

  /** For work whose statements do not nest. It frees nothing, and its arrays are pinned. */
  public void suspendDuring(Runnable work) {
    boolean was = isSuspended;
    isSuspended = true;
    try {
      work.run();
    } finally {
      isSuspended = was;
    }
  }

  public boolean isSuspended() {
    return isSuspended;
  }

  long nextBirth() {
    return quota.nextBirth();
  }

  /** False if it would not be safe to free the storage. */
  boolean add(MemoryQuota.Charge charge, long birth) {
    if (isSuspended || birth < firstOfHostCall) {
      return false;
    }
    if (size == entries.length) {
      entries = Arrays.copyOf(entries, 2 * size);
    }
    entries[size++] = charge;
    return true;
  }
}
