package dev.heddle.language.array;

import org.jspecify.annotations.Nullable;

/**
 * Lets the garbage collector feel the arrays that are left to it. It sees only the few bytes that
 * refer to one, and so might not run before the machine is full. Garbage in proportion brings its
 * next young collection forward, which is short, whereas {@code System.gc()} walks the whole heap.
 */
final class HeapPressure {
  /** Most programs never pin this much, and pay nothing. */
  private static final long ALLOWANCE = 64L << 20;

  private static final int ARRAY_BYTES_PER_HEAP_BYTE = 2;

  /** Bounds the time that one array costs. */
  private static final long MOST_AT_ONCE = 256L << 20;

  /** Small enough that every collector puts it in the young generation. */
  private static final int PIECE = 1 << 16;

  private long pinnedBytes;

  @SuppressWarnings("UnusedVariable") // The JIT would remove an allocation that is not stored.
  private volatile byte @Nullable [] garbage;

  synchronized void add(long bytes) {
    pinnedBytes += bytes;
    if (pinnedBytes > ALLOWANCE) {
      long owed = Math.min(bytes / ARRAY_BYTES_PER_HEAP_BYTE, MOST_AT_ONCE);
      for (; owed > 0; owed -= PIECE) {
        garbage = new byte[(int) Math.min(owed, PIECE)];
      }
      garbage = null;
    }
  }
}
