package dev.heddle.backend.cpu;

import dev.heddle.backend.emit.StatusWords;

/**
 * Deals out the units of a launch in chunks. Each worker starts on a share of its own, whose memory
 * it may still have in its cache, and then helps with the others. The loop that takes them is
 * native code: each chunk empties the caches, after which Java that is not yet compiled is very
 * slow.
 *
 * <p>The loop's function takes a kernel's first three parameters, the words of the worker's share,
 * and the address of a flag. It returns 1 if it has left because the flag was not 0 after a chunk.
 */
final class ChunkQueue {
  /** For each share, two cache lines. Workers write to the first, and only read the second. */
  static final int WORDS = 16;

  /** The word that counts the units that the share's worker has finished. */
  static final int DONE = 1;

  static final int KERNEL = 8;

  private static final int END = 9;

  /** How many words away the next share is. */
  private static final int NEXT = 10;

  private static final int SMALLEST = 11;
  private static final int LARGEST = 12;

  /** Flags that make the loop go on to the end, and take one chunk. */
  static final int STAY = 13;

  static final int LEAVE = 14;

  /** Chunks start large, to cost little, and shrink towards the end, to finish together. */
  private static final int CHUNKS_PER_SHARE = 4;

  private static final int SMALLEST_PER_SHARE = 128;

  /** In statements; taking a smaller chunk would be much of its cost. */
  private static final long FEWEST_STEPS = 1024;

  static final NativeStub LOOP = NativeStub.plain("heddle_chunk_loop", ChunkQueue::function);

  private ChunkQueue() {}

  /** Writes a full queue at word {@code at}, with no chunk of more than {@code largest} units. */
  static void write(long[] image, int at, long units, long unitSteps, int workers, long largest) {
    for (int worker = 0; worker < workers; worker++) {
      int share = at + worker * WORDS;
      image[share] = start(units, worker, workers);
      image[share + END] = start(units, worker + 1, workers);
      image[share + NEXT] = (worker == workers - 1 ? -worker : 1L) * WORDS;
      image[share + SMALLEST] =
          Math.clamp(
              units / workers / SMALLEST_PER_SHARE,
              Math.min(largest, FEWEST_STEPS / Math.max(1, unitSteps) + 1),
              largest);
      image[share + LARGEST] = largest;
      image[share + LEAVE] = 1;
    }
  }

  private static long start(long units, int worker, int workers) {
    return units / workers * worker + Math.min(worker, units % workers);
  }

  private static String function(String symbol) {
    return "define i64 @"
        + symbol
        + "(ptr %arguments, ptr %status, ptr %scratch, ptr %queue, ptr %flag) nounwind {\n"
        + load("kernel", "ptr", KERNEL)
        + load("smallest", "i64", SMALLEST)
        + load("largest", "i64", LARGEST)
        + address("done", "%queue", DONE)
        + address("stopped", "%status", StatusWords.STOPPED)
        + """
          br label %enter
        enter:
          %share = phi ptr [%queue, %0], [%next, %pass]
        """
        + address("limit", "%share", END)
        + address("step", "%share", NEXT)
        + """
          %units = load i64, ptr %limit.at
          br label %take
        take:
          %taken = load atomic i64, ptr %share monotonic, align 8
          %left = sub i64 %units, %taken
          %remains = icmp sgt i64 %left, 0
          br i1 %remains, label %claim, label %pass
        pass:
          %step = load i64, ptr %step.at
          %next = getelementptr i64, ptr %share, i64 %step
          %round = icmp eq ptr %next, %queue
          br i1 %round, label %finished, label %enter
        claim:
        """
        + "  %part = sdiv i64 %left, "
        + CHUNKS_PER_SHARE
        + "\n"
        + """
          %raised = call i64 @llvm.smax.i64(i64 %part, i64 %smallest)
          %size = call i64 @llvm.smin.i64(i64 %raised, i64 %largest)
          %begin = atomicrmw add ptr %share, i64 %size monotonic
          %exists = icmp slt i64 %begin, %units
          br i1 %exists, label %run, label %pass
        run:
          %past = add i64 %begin, %size
          %end = call i64 @llvm.smin.i64(i64 %past, i64 %units)
          call void %kernel(ptr %arguments, ptr %status, ptr %scratch, i64 %begin, i64 %end)
          %count = sub i64 %end, %begin
          %before = atomicrmw add ptr %done.at, i64 %count monotonic
          %stopped = load atomic i64, ptr %stopped.at monotonic, align 8
          %stops = icmp ne i64 %stopped, 0
          br i1 %stops, label %finished, label %look
        look:
          %set = load atomic i64, ptr %flag monotonic, align 8
          %leaves = icmp ne i64 %set, 0
          br i1 %leaves, label %leave, label %take
        leave:
          ret i64 1
        finished:
          ret i64 0
        }
        """;
  }

  private static String address(String name, String base, int word) {
    return "  %" + name + ".at = getelementptr i64, ptr " + base + ", i64 " + word + "\n";
  }

  private static String load(String name, String type, int word) {
    return address(name, "%queue", word)
        + "  %"
        + name
        + " = load "
        + type
        + ", ptr %"
        + name
        + ".at\n";
  }
}
