package dev.heddle.language.array;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Large blocks straight from Linux. A page is zeroed only when a kernel first touches it, so all
 * cores share that work, and an array that lives on a GPU takes no memory here. Huge pages make it
 * several times faster.
 */
final class MappedPages {
  private static final long HUGE_PAGE = 2 << 20;
  private static final long READ_WRITE = 3;
  private static final long PRIVATE_ANONYMOUS = 0x22;
  private static final long ADVISE_HUGE = 14;

  /** Arrays that all started a huge page would compete for the same sets of the caches. */
  private static final long STAGGER = 65 * 64;

  private static final int STAGGERS = 16;
  private static final AtomicLong BLOCKS = new AtomicLong();

  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final MemorySegment MAP = find("mmap");
  private static final MemorySegment ADVISE = find("madvise");
  private static final MemorySegment UNMAP = find("munmap");

  private MappedPages() {}

  private static MemorySegment find(String name) {
    return Linker.nativeLinker().defaultLookup().findOrThrow(name);
  }

  static NativeBlock map(long bytes) {
    long length = bytes + HUGE_PAGE + STAGGERS * STAGGER;
    long address = call(MAP, 0, length, READ_WRITE, PRIVATE_ANONYMOUS);
    if (address == -1) {
      throw NativeBlock.exhausted(bytes);
    }
    long first = Math.ceilDiv(address, HUGE_PAGE) * HUGE_PAGE;
    call(ADVISE, first, address + length - first, ADVISE_HUGE, 0);
    return new NativeBlock(
        MemorySegment.ofAddress(first + BLOCKS.getAndIncrement() % STAGGERS * STAGGER)
            .reinterpret(bytes),
        () -> call(UNMAP, address, length, 0, 0));
  }

  /** The last two arguments are those of {@code mmap} without a file; the others ignore them. */
  private static long call(MemorySegment function, long a, long b, long c, long d) {
    try {
      return (long) CALL.invokeExact(function, a, b, c, d, -1L, 0L);
    } catch (Throwable failure) {
      throw new IllegalStateException("a downcall cannot throw", failure);
    }
  }
}
