package dev.heddle.backend.cpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.heddle.backend.llvm.Downcall;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a worker off its caller's core. While any other thread is busy, as the JVM's compilers
 * often are, Linux wakes a worker on the core that woke it, and leaves the two there for many
 * launches.
 */
final class CoreAffinity {
  private static final int MASK_BYTES = 1024;
  private static final @Nullable MemorySegment GET_CORE =
      Downcall.find("sched_getcpu").orElse(null);
  private static final @Nullable MemorySegment GET_MASK =
      Downcall.find("sched_getaffinity").orElse(null);
  private static final @Nullable MemorySegment SET_MASK =
      Downcall.find("sched_setaffinity").orElse(null);

  private final MemorySegment mask = Arena.ofAuto().allocate(MASK_BYTES);

  /** Those that the thread had at its start; empty if they are not known. */
  private final BitSet allowed;

  /** For the current thread. */
  CoreAffinity() {
    allowed = call(GET_MASK) == 0 ? BitSet.valueOf(mask.toArray(JAVA_BYTE)) : new BitSet();
  }

  /** Negative if it is not known. */
  static int current() {
    return GET_CORE == null ? -1 : (int) Downcall.invoke(GET_CORE, 0, 0, 0, 0, 0);
  }

  /** A refusal costs only speed. With more workers than cores, some must share anyway. */
  void leave(int core, int workers) {
    if (core >= 0 && current() == core && workers <= allowed.cardinality()) {
      BitSet others = (BitSet) allowed.clone();
      others.clear(core);
      mask.fill((byte) 0).copyFrom(MemorySegment.ofArray(others.toByteArray()));
      call(SET_MASK);
    }
  }

  private int call(@Nullable MemorySegment function) {
    return function == null
        ? -1
        : (int) Downcall.invoke(function, 0, MASK_BYTES, mask.address(), 0, 0);
  }
}
