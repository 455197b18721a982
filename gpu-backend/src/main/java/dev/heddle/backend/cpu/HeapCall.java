package dev.heddle.backend.cpu;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.heddle.backend.cache.CodeCache;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.range.WorkBound;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.stream.Stream;

/**
 * One worker's way to run a kernel on arrays in the Java heap, without a copy. Such an array has an
 * address only as an argument of a critical call, so a stub takes them and fills in the argument
 * block. No thread can collect garbage meanwhile, so each call must be short.
 */
final class HeapCall {
  /** How many arrays of a launch may be on the heap. */
  static final int SLOTS = 8;

  /**
   * What it adds to an argument block: a word that the kernel does not read, then the stub's list.
   */
  static final int WORDS = 1 + SLOTS;

  // The most that one call may run.
  private static final long MOST_ITEMS = 1 << 16;
  private static final long MOST_STEPS = 1 << 20;

  /** A unit cannot be cut, so one alone may run for some milliseconds. */
  private static final long MOST_STEPS_OF_A_UNIT = 1 << 23;

  private static final int FEWEST_LANES = 4;

  /** Copying this many bytes takes less time than bounding a kernel's loops. */
  private static final long CHEAP_COPY = 32 << 10;

  private static final NativeStub STUB = NativeStub.plain("heddle_heap_call", HeapCall::function);

  private final MemorySegment[] arrays = new MemorySegment[SLOTS];
  private final MemorySegment stub;
  private final long[] image;
  private final int block;
  private final int list;
  private int count;

  /** Apart, since a launch that has no such array should not wait for the handle. */
  private static final class Critical {
    static final MethodHandle HANDLE =
        Linker.nativeLinker()
            .downcallHandle(
                FunctionDescriptor.of(
                    JAVA_LONG,
                    Stream.concat(
                            Collections.nCopies(7, JAVA_LONG).stream(),
                            Collections.nCopies(SLOTS, ADDRESS).stream())
                        .toArray(MemoryLayout[]::new)),
                Linker.Option.critical(true));
  }

  /** The argument block starts at word {@code block} of the image, and has {@code size} words. */
  HeapCall(CodeCache cache, long[] image, int block, int size) {
    this.image = image;
    this.block = block;
    list = size + 1;
    Arrays.fill(image, block + list, block + list + SLOTS, size);
    stub = STUB.function(cache);
    Arrays.fill(arrays, MemorySegment.NULL);
  }

  /** The stub's {@code %words} lists the word of the argument block that each array goes to. */
  private static String function(String symbol) {
    StringBuilder parameters = new StringBuilder();
    StringBuilder stores = new StringBuilder();
    for (int slot = 0; slot < SLOTS; slot++) {
      parameters.append(", ptr %array").append(slot);
      stores.append(
          """
            %at# = getelementptr i64, ptr %words, i64 #
            %word# = load i64, ptr %at#
            %place# = getelementptr i64, ptr %arguments, i64 %word#
            store ptr %array#, ptr %place#
          """
              .replace("#", Integer.toString(slot)));
    }
    String passed = "ptr %arguments, ptr %status, ptr %scratch, i64 %a, i64 %b";
    return "define i64 @%s(ptr %%callee, %s, ptr %%words%s) nounwind {\n%s  %%result = call i64 %%callee(%s)\n  ret i64 %%result\n}\n"
        .formatted(symbol, passed, parameters, stores, passed);
  }

  /**
   * How many units one call may run. It is 0 unless the launch has arrays on the heap, and all can
   * stay there.
   */
  static long largestChunk(NativeKernel compiled, Launch launch) {
    int found = 0;
    long bytes = 0;
    for (NdArray array : launch.arrays()) {
      MemorySegment heap = array.storage().onHeap();
      if (heap != null) {
        if (heap.maxByteAlignment() < array.type().bytes()) {
          return 0;
        }
        found++;
        bytes += array.endByte() - array.firstByte();
      }
    }
    if (found == 0 || found > SLOTS || !compiled.runsStraightThrough()) {
      return 0;
    }
    double steps =
        !compiled.kernel().hasLoops()
            ? Math.min(MOST_STEPS, compiled.unitSteps())
            : bytes <= CHEAP_COPY
                ? Double.POSITIVE_INFINITY
                : WorkBound.of(compiled.kernel(), launch)
                    * Math.ceilDiv(compiled.unitItems(), FEWEST_LANES);
    return largestChunk(compiled.unitItems(), steps);
  }

  /** For units of so many work-items and statements. */
  static long largestChunk(int unitItems, double steps) {
    return steps > MOST_STEPS_OF_A_UNIT
        ? 0
        : Math.max(1, Math.min(MOST_ITEMS / unitItems, (long) (MOST_STEPS / Math.max(1, steps))));
  }

  /** Has the address of an array's first element put in a word of the argument block. */
  void add(int word, NdArray array, MemorySegment heap, boolean writes) {
    array.storage().claim(array.firstByte(), array.endByte(), writes);
    image[block + list + count] = word;
    arrays[count++] = heap.asSlice(array.size() == 0 ? 0 : array.offset() * array.type().bytes());
  }

  /** Like {@link Downcall#invoke}, for a kernel or the {@link ChunkQueue}'s loop. */
  long invoke(MemorySegment callee, long arguments, long status, long scratch, long a, long b) {
    try {
      return (long)
          Critical.HANDLE.invokeExact(
              stub,
              callee.address(),
              arguments,
              status,
              scratch,
              a,
              b,
              arguments + (long) Long.BYTES * list,
              arrays[0],
              arrays[1],
              arrays[2],
              arrays[3],
              arrays[4],
              arrays[5],
              arrays[6],
              arrays[7]);
    } catch (Throwable failure) {
      throw new IllegalStateException("a downcall cannot throw", failure);
    }
  }
}
