package dev.heddle.backend.cpu;

import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.LowerLoops;
import dev.heddle.language.pass.PlacePolls;
import dev.heddle.language.pass.UnrollRowWalks;
import java.util.List;

/**
 * How a kernel's work-items are laid out on a core: every choice that shapes its CPU code. Each
 * work-item keeps its own operations in its own order, so no choice changes a bit of the result.
 *
 * @param width the work-items in a vector; 1 for scalar code
 * @param rows how many neighbouring rows run in step
 * @param hasUnmaskedCopy whether whole vectors have a copy of the code that needs no mask
 * @param pollsEachVector whether the stop flag is read after each vector, besides in long loops
 * @param exclusive whether each worker alone updates the accumulating arrays that it is given
 * @param unrollsBanks whether successive scalar work-items update different copies of those arrays
 * @param prefetched the arrays whose consecutive vectors are fetched before they are needed
 * @param bypassingCache the arrays whose stores go straight to memory
 */
record CpuSchedule(
    int width,
    int rows,
    boolean hasUnmaskedCopy,
    boolean pollsEachVector,
    boolean exclusive,
    boolean unrollsBanks,
    List<Buffer> prefetched,
    List<Buffer> bypassingCache) {
  /** In statements. A larger kernel gets only its masked copy, which halves the time to compile. */
  private static final int LARGEST_DUPLICATED = 1000;

  /** In statements. A whole chunk of work-items this short ends soon enough without a poll. */
  private static final int LONGEST_UNPOLLED = 64;

  static CpuSchedule choose(Kernel counted, CpuVariant variant, Machine machine) {
    // The cost models count statements, so they take a kernel whose loops are lowered.
    Kernel kernel = LowerLoops.run(counted);
    if (kernel.debugging().showsLocals()) {
      return new CpuSchedule(1, 1, true, false, variant.exclusive(), false, List.of(), List.of());
    }
    int width = VectorWidth.choose(kernel, machine, variant, UnrollRowWalks.suits(counted));
    boolean isShort = PlacePolls.steps(kernel.body()) <= LONGEST_UNPOLLED;
    List<Buffer> arrays = kernel.buffers(Buffer.Space.ARGUMENT);
    boolean hasBanks =
        variant.exclusive() && arrays.stream().anyMatch(array -> array.access().accumulates());
    StreamedArrays streams = variant.streams();
    return new CpuSchedule(
        width,
        variant.blocksRows()
            ? BlockHeight.choose(kernel, width, machine)
            : Math.max(1, variant.fewRows()),
        width == 1 || Statement.all(kernel.body()).size() <= LARGEST_DUPLICATED,
        !isShort,
        variant.exclusive(),
        width == 1 && isShort && hasBanks,
        arrays.stream().filter(streams::has).toList(),
        arrays.stream().filter(streams.bypassingCache(kernel, machine)::contains).toList());
  }

  /** The CPU's part of the schedule that {@code --dump} writes. */
  String describe() {
    return """
    cpu
      work-items per vector: %s
      rows in step: %s
      unmasked copy: %b
      polls after each vector: %b
      accumulators owned by one worker: %b
      unrolled over accumulator banks: %b
      streamed arrays: %s
      stored past the cache: %s
    """
        .formatted(
            width,
            rows,
            hasUnmaskedCopy,
            pollsEachVector,
            exclusive,
            unrollsBanks,
            prefetched,
            bypassingCache);
  }
}
