package dev.heddle.nodes.library.element;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ElementArgument;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How blocks of consecutive elements add floats through a map side by side, and still give the bits
 * of a serial loop.
 *
 * <p>The first block that names a row owns it, and adds to it in place. Every other block writes
 * its updates of that row to a stage. The stage is cut into bins of neighbouring rows, and a second
 * pass adds each bin's updates in the order of their elements. So a row gets its updates in one
 * order, whatever the blocks and bins are.
 *
 * @param isStaged for each entry of the map, whether its update goes to the stage
 * @param places where in the stage each of those goes, in the order of the map
 * @param blockStarts where each block begins in {@code places}
 * @param rows the row that each place in the stage is for
 * @param binStarts where each bin begins in the stage, and where the last one ends. None is empty
 */
record ScatterPlan(
    NdArray isStaged, NdArray places, NdArray blockStarts, NdArray rows, NdArray binStarts) {
  /** Java's arrays hold a little less than 2 ** 31 elements. */
  static final int MAX_ENTRIES = 2_000_000_000;

  /** A plan outlasts its launch. */
  ScatterPlan {
    List.of(isStaged, places, blockStarts, rows, binStarts).forEach(table -> table.storage().pin());
  }

  /**
   * What a plan is made for, besides its map.
   *
   * @param bins about how many the second pass wants; it gets no more than there are rows
   * @param stagesAll whether nothing may be added in place
   */
  record Cut(long blockLength, int bins, boolean stagesAll) {}

  /** The map names only rows below {@code rowLimit}. */
  static ScatterPlan of(ElementArgument via, int rowLimit, Cut cut) {
    NdArray map = via.requireMap();
    int[] entries = new int[(int) map.size()];
    IntegerTables.forEach(map, (index, row) -> entries[(int) index] = (int) row);
    long perBlock = cut.blockLength * via.slots();
    BitSet staged = unowned(entries, rowLimit, perBlock);
    // Where most are staged anyway, a branch that can go either way costs more than it saves.
    if (cut.stagesAll || staged.cardinality() > entries.length / 2) {
      staged.set(0, entries.length);
    }

    int[] blockStarts = new int[(int) Math.ceilDiv(map.length(0), cut.blockLength) + 1];
    int[] updates = new int[rowLimit];
    for (int i = staged.nextSetBit(0); i >= 0; i = staged.nextSetBit(i + 1)) {
      blockStarts[(int) (i / perBlock) + 1]++;
      updates[entries[i]]++;
    }
    for (int block = 1; block < blockStarts.length; block++) {
      blockStarts[block] += blockStarts[block - 1];
    }

    int[] places = new int[staged.cardinality()];
    int[] rows = new int[places.length];
    int[] binOf = new int[rowLimit];
    int[] binStarts = fillBins(updates, Math.ceilDiv(places.length, cut.bins), binOf);
    int[] free = binStarts.clone();
    for (int i = staged.nextSetBit(0), k = 0; i >= 0; i = staged.nextSetBit(i + 1), k++) {
      places[k] = free[binOf[entries[i]]]++;
      rows[places[k]] = entries[i];
    }
    return new ScatterPlan(
        IntegerTables.of(ScalarType.BOOL, entries.length, i -> staged.get((int) i) ? 1 : 0),
        IntegerTables.of(places),
        IntegerTables.of(blockStarts),
        IntegerTables.of(rows),
        IntegerTables.of(binStarts));
  }

  /** The entries that name a row which an earlier block has named. */
  private static BitSet unowned(int[] entries, int rowLimit, long perBlock) {
    BitSet unowned = new BitSet(entries.length);
    // Counted from 1, so that 0 is no block.
    int[] owners = new int[rowLimit];
    for (int i = 0; i < entries.length; i++) {
      int block = (int) (i / perBlock) + 1;
      if (owners[entries[i]] == 0) {
        owners[entries[i]] = block;
      } else if (owners[entries[i]] != block) {
        unowned.set(i);
      }
    }
    return unowned;
  }

  /** Puts rows in a bin until it has {@code enough} updates. Gives the starts, and then the end. */
  private static int[] fillBins(int[] updates, int enough, int[] binOf) {
    IntStream.Builder starts = IntStream.builder();
    int bin = -1;
    int start = 0;
    int end = 0;
    for (int row = 0; row < updates.length; row++) {
      if (updates[row] > 0 && (bin < 0 || end - start >= enough)) {
        bin++;
        start = end;
        starts.add(start);
      }
      binOf[row] = bin;
      end += updates[row];
    }
    return starts.add(end).build().toArray();
  }
}
