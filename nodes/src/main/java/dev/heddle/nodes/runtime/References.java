package dev.heddle.nodes.runtime;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.MemoryQuota;
import dev.heddle.language.array.Storage;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.HeldStorages;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts the references to one context's arrays, so that their memory comes back without the
 * garbage collector. Frames and globals are counted, and temporaries are not: an array whose count
 * is zero lasts until {@link #freeUnreferenced} is called with a mark from before it was made or
 * released. Each method takes any value, or a {@link Storage}.
 */
public final class References {
  private final MemoryQuota quota;
  private final InterpreterLock lock;

  References(MemoryQuota quota, InterpreterLock lock) {
    this.quota = quota;
    this.lock = lock;
  }

  public void retain(@Nullable Object value) {
    if (value instanceof ArrayValue array) {
      if (array.data().storage().isCounted()) {
        array.data().storage().retain();
      }
    } else if (HeldStorages.any(value)) {
      retainAll(value);
    }
  }

  public void release(@Nullable Object value) {
    if (value instanceof ArrayValue array) {
      if (array.data().storage().isCounted()) {
        releaseOne(array.data().storage());
      }
    } else if (HeldStorages.any(value)) {
      releaseAll(value);
    }
  }

  @TruffleBoundary
  private static void releaseOne(Storage storage) {
    storage.release();
  }

  @TruffleBoundary
  private static void retainAll(@Nullable Object value) {
    for (Storage storage : HeldStorages.of(value)) {
      storage.retain();
    }
  }

  @TruffleBoundary
  private static void releaseAll(@Nullable Object value) {
    for (Storage storage : HeldStorages.of(value)) {
      storage.release();
    }
  }

  /**
   * For a value that goes where references are not counted. It is left to the garbage collector.
   */
  public void pin(@Nullable Object value) {
    HeldStorages.pin(value);
  }

  /** For what a global has held. Another thread may have read it, and not yet counted it. */
  void releaseShared(@Nullable Object value) {
    if (lock.isShared()) {
      pin(value);
    }
    release(value);
  }

  public int mark() {
    return quota.zeroCounts().mark();
  }

  /** No temporary that was made or read since the mark may be used afterwards. */
  @TruffleBoundary
  public void freeUnreferenced(int mark) {
    quota.zeroCounts().freeUnreferenced(mark);
  }

  /** The same, but {@code result} lasts as if it had just been made. */
  @TruffleBoundary
  public void freeUnreferenced(int mark, Object result) {
    if (!isSuspended()) {
      retain(result);
      quota.zeroCounts().freeUnreferenced(mark);
      release(result);
    }
  }

  /** Does work whose result goes to the host. */
  public <T> T forHost(Supplier<T> work) {
    int mark = mark();
    try {
      T result = quota.zeroCounts().duringHostCall(work);
      pin(result);
      return result;
    } finally {
      freeUnreferenced(mark);
    }
  }

  /**
   * For work-items that take turns. Their frames are not counted, and their own arrays are pinned.
   */
  public void suspendDuring(Runnable work) {
    quota.zeroCounts().suspendDuring(work);
  }

  boolean isSuspended() {
    return quota.zeroCounts().isSuspended();
  }
}
