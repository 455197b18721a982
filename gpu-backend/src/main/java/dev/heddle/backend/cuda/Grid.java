package dev.heddle.backend.cuda;

import dev.heddle.backend.ptx.PtxKernel;
import dev.heddle.language.array.Shapes;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * How a range is laid over blocks of threads, as {@code PtxEntry} expects. Arrays have an element
 * for each of x, y and z.
 *
 * @param blocks may be more than one grid holds
 * @param step what a block adds to the origin: its threads, or 1 if it is a group
 */
record Grid(int[] block, long[] blocks, int[] step) {
  private static final long[] LARGEST = {
    Integer.MAX_VALUE, PtxKernel.MOST_BLOCK_ROWS, PtxKernel.MOST_BLOCK_ROWS
  };
  private static final int WARP = 32;

  /** A block covers a few rows, so that neighbours in both directions share its cache. */
  private static final int ROWS = 8;

  /** Enough blocks for a multiprocessor to hide its latencies. */
  private static final int BLOCKS_PER_PROCESSOR = 8;

  static Grid ofGroups(long[] extents, List<Integer> group) {
    long[] blocks = {1, 1, 1};
    int items = 1;
    for (int d = 0; d < extents.length; d++) {
      blocks[extents.length - 1 - d] = Math.ceilDiv(extents[d], group.get(d));
      items *= group.get(d);
    }
    return new Grid(new int[] {items, 1, 1}, blocks, new int[] {1, 1, 1});
  }

  /** A small range gets small blocks, so that it still reaches every multiprocessor. */
  static Grid ofRange(long[] extents, int lanes, int processors) {
    long columns = Math.ceilDiv(extents[extents.length - 1], lanes);
    long rows = Shapes.size(extents) / extents[extents.length - 1];
    int threads =
        Math.clamp(Long.highestOneBit(rows * columns / processors), WARP, PtxKernel.BLOCK);
    int x = covering(columns, Math.max(WARP, threads / covering(rows, ROWS)));
    int[] block = {x, covering(rows, threads / x), 1};
    return new Grid(
        block,
        new long[] {Math.ceilDiv(columns, block[0]), Math.ceilDiv(rows, block[1]), 1},
        block);
  }

  /** The least power of two that is not below {@code length}, up to {@code most}. */
  private static int covering(long length, int most) {
    return (int) Long.highestOneBit(2 * Math.min(length, most) - 1);
  }

  /** For threads that stride over the range: so few blocks that their copies cost less than it. */
  Grid striding(long items, long copiedElements, int processors) {
    long most =
        Math.clamp(
            items / (2 * Math.max(1, copiedElements)), 1, (long) BLOCKS_PER_PROCESSOR * processors);
    long x = Math.min(blocks[0], most);
    return new Grid(block, new long[] {x, Math.min(blocks[1], most / x), 1}, step);
  }

  /** Gives the origin and the size of each grid that it takes, until {@code part} answers false. */
  void forEachPart(long mostThreads, BiPredicate<long[], int[]> part) {
    long[] most = new long[blocks.length];
    long left = mostThreads / ((long) block[0] * block[1]);
    for (int axis = 0; axis < most.length; axis++) {
      most[axis] = Math.min(Math.min(LARGEST[axis], blocks[axis]), left);
      left /= most[axis];
    }
    for (long z = 0; z < blocks[2]; z += most[2]) {
      for (long y = 0; y < blocks[1]; y += most[1]) {
        for (long x = 0; x < blocks[0]; x += most[0]) {
          long[] first = {x, y, z};
          int[] size = new int[first.length];
          Arrays.setAll(size, axis -> (int) Math.min(most[axis], blocks[axis] - first[axis]));
          if (!part.test(new long[] {x * step[0], y * step[1], z * step[2]}, size)) {
            return;
          }
        }
      }
    }
  }
}
