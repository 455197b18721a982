package dev.heddle.backend.cpu;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.heddle.backend.cache.CodeCache;
import dev.heddle.backend.llvm.Compilation;
import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.LoadedCode;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Launch;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Collections;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One worker's way to run a kernel on arrays in the Java heap, without a copy. Such an array has an
 * address only as an argument of a critical call, so a stub takes them and fills in the argument
 * block. No thread can collect garbage meanwhile, so each call must be short.
 */
final class HeapCall {
  /** How many arrays of a launch may be on the heap. */
  static final int SLOTS = 8;

  /** In work-items, of a kernel without loops. */
  static final long LARGEST_CHUNK = 1 << 16;

  /**
   * What it adds to an argument block: a word that the kernel does not read, then the stub's list.
   */
  static final int WORDS = 1 + SLOTS;

  private static final String SYMBOL = "heddle_heap_call";

  private final MemorySegment[] arrays = new MemorySegment[SLOTS];
  private final LoadedCode stub;
  private final long[] image;
  private final int block;
  private final int list;
  private int count;

  /** Apart, since a launch that has no such array should not wait for the handle. */
  private static final class Stub {
    static final MethodHandle HANDLE =
        Linker.nativeLinker()
            .downcallHandle(
                FunctionDescriptor.ofVoid(
                    Stream.concat(
                            Collections.nCopies(7, JAVA_LONG).stream(),
                            Collections.nCopies(SLOTS, ADDRESS).stream())
                        .toArray(MemoryLayout[]::new)),
                Linker.Option.critical(true));

    private static @Nullable LoadedCode code;

    static synchronized LoadedCode code(CodeCache cache) {
      if (code == null) {
        code =
            Job.withLlvm(() -> {
              Job job = new Job(module(), Machine.host(), true);
              return new LoadedCode(
                  SYMBOL, () -> cache.get(job.key(), () -> job.run(Compilation::loadable)));
            });
      }
      return code;
    }
  }

  /** The argument block starts at word {@code block} of the image, and has {@code size} words. */
  HeapCall(CodeCache cache, long[] image, int block, int size) {
    this.image = image;
    this.block = block;
    list = size + 1;
    Arrays.fill(image, block + list, block + list + SLOTS, size);
    stub = Stub.code(cache);
    Arrays.fill(arrays, MemorySegment.NULL);
  }

  /** The stub's {@code %words} lists the word of the argument block that each array goes to. */
  private static String module() {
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
    return "define void @"
        + SYMBOL
        + "(ptr %kernel, ptr %arguments, ptr %status, ptr %scratch, i64 %begin, i64 %end, ptr %words"
        + parameters
        + ") nounwind {\n"
        + stores
        + "  call void %kernel(ptr %arguments, ptr %status, ptr %scratch, i64 %begin, i64 %end)\n  ret void\n}\n";
  }

  /** Whether the launch has arrays on the heap, and all can stay there. */
  static boolean suits(NativeKernel compiled, Launch launch) {
    int found = 0;
    for (int id = 0; id < launch.arrays().size(); id++) {
      NdArray array = launch.arrays().get(id);
      MemorySegment heap = array.storage().onHeap();
      if (heap != null && heap.maxByteAlignment() < array.type().bytes()) {
        return false;
      }
      found += heap == null ? 0 : 1;
    }
    return found > 0 && found <= SLOTS && compiled.isBounded();
  }

  /** Has the address of an array's first element put in a word of the argument block. */
  void add(int word, NdArray array, MemorySegment heap, boolean writes) {
    array.storage().claim(array.firstByte(), array.endByte(), writes);
    image[block + list + count] = word;
    arrays[count++] = heap.asSlice(array.size() == 0 ? 0 : array.offset() * array.type().bytes());
  }

  void run(LoadedCode kernel, long arguments, long status, long scratch, long begin, long end) {
    try {
      Stub.HANDLE.invokeExact(
          stub.entry(),
          kernel.entry().address(),
          arguments,
          status,
          scratch,
          begin,
          end,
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
    } finally {
      Reference.reachabilityFence(kernel);
    }
  }
}
