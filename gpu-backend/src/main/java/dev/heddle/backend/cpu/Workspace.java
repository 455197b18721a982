package dev.heddle.backend.cpu;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The native memory of a context's launches, which is kept, since allocating costs more than a
 * short launch.
 */
final class Workspace {
  /** Two cache lines, which some processors fetch together. */
  static final int ALIGNMENT = 128;

  private static final long SMALLEST = 4096;

  private static final int MOST_IDLE = 64;

  /** Several threads' launches may run at once. */
  private final Deque<Memory> idle = new ArrayDeque<>();

  /** Until the JVM has compiled them, a buffer's methods are far quicker than a segment's. */
  static final class Memory {
    final MemorySegment segment;
    final LongBuffer words;
    final long address;
    private final long bytes;

    private Memory(long bytes) {
      this.bytes = bytes;
      segment = Arena.ofAuto().allocate(bytes, ALIGNMENT);
      words = segment.asByteBuffer().order(ByteOrder.nativeOrder()).asLongBuffer();
      address = segment.address();
    }
  }

  /** Holds whatever the last launch left. */
  Memory take(long bytes) {
    Memory memory = idle.poll();
    return memory != null && memory.bytes >= bytes ? memory : new Memory(Math.max(SMALLEST, bytes));
  }

  void giveBack(Memory memory) {
    if (idle.size() < MOST_IDLE) {
      idle.push(memory);
    }
  }
}
