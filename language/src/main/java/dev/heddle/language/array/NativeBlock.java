package dev.heddle.language.array;

import dev.heddle.language.diagnostic.HeddleError;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Zeroed memory off the Java heap, 64-byte aligned, and the way to give it back. */
record NativeBlock(MemorySegment segment, Runnable release) {
  private static final int ALIGNMENT = 64;

  /** Closing an arena stops every thread for a moment, which a smaller block is not worth. */
  static final long SMALLEST_CLOSED = 1 << 16;

  /** A smaller block would leave much of its huge pages unused. */
  private static final long SMALLEST_MAPPED = 4 << 20;

  /** The garbage collector frees it. */
  static MemorySegment automatic(long bytes) {
    return allocate(Arena.ofAuto(), bytes);
  }

  /** An automatic arena is capped by the JVM's limit for direct buffers; these are not. */
  @SuppressWarnings("MustBeClosedChecker") // Releasing the block closes it.
  static NativeBlock of(long bytes) {
    if (bytes < SMALLEST_CLOSED) {
      return new NativeBlock(automatic(bytes), () -> {});
    }
    if (bytes >= SMALLEST_MAPPED
        && System.getProperty("os.name").equals("Linux")
        && NativeBlock.class.getModule().isNativeAccessEnabled()) {
      return MappedPages.map(bytes);
    }
    Arena arena = Arena.ofShared();
    return new NativeBlock(allocate(arena, bytes), arena::close);
  }

  private static MemorySegment allocate(Arena arena, long bytes) {
    try {
      return arena.allocate(bytes, ALIGNMENT);
    } catch (OutOfMemoryError e) {
      throw exhausted(bytes);
    }
  }

  long bytes() {
    return segment.byteSize();
  }

  static HeddleError exhausted(long bytes) {
    return HeddleError.outOfMemory(
        "there is not enough memory for an array of " + bytes + " bytes");
  }
}
