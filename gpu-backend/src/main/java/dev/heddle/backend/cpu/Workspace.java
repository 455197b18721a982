package dev.heddle.backend.cpu;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The native memory of a context's launches, which is kept, since allocating costs more than a
 * short launch.
 */
final class Workspace {
  /** Two cache lines, which some processors fetch together. */
  static final int ALIGNMENT = 128;

  private static final long SMALLEST = 4096;

  private @Nullable MemorySegment idle;

  /** Holds whatever the last launch left. */
  MemorySegment take(long bytes) {
    MemorySegment memory = idle;
    idle = null;
    return memory != null && memory.byteSize() >= bytes
        ? memory
        : Arena.ofAuto().allocate(Math.max(SMALLEST, bytes), ALIGNMENT);
  }

  void giveBack(MemorySegment memory) {
    idle = memory;
  }
}
