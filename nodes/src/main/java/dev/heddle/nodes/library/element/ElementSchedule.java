package dev.heddle.nodes.library.element;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.TransferCounts;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one launch covers its elements. A work-item takes a block of consecutive runs, and each run
 * its elements in order. Without a float sum that elements share, a block is one element.
 */
public final class ElementSchedule {
  /** The words that come before a launch's own. */
  public enum Word {
    ELEMENTS,
    RUNS,
    RUN_LENGTH,
    RUNS_PER_BLOCK
  }

  private final ElementSet set;
  private final long runLength;
  private final long runsPerBlock;
  private final List<OrderedSum> sums;

  /** The sums are in the order of their parameters. */
  ElementSchedule(ElementSet set, long runLength, long runsPerBlock, List<OrderedSum> sums) {
    this.set = set;
    this.runLength = runLength;
    this.runsPerBlock = runsPerBlock;
    this.sums = sums;
  }

  /** How many of the arrays that come before a launch's own are for this binding. */
  public static int tableCount(ElementBinding binding) {
    return switch (binding.route()) {
      case ROW -> 0;
      case VIA -> binding.isOrdered() ? 4 : 0;
      case WHOLE -> binding.isOrdered() ? 1 : 0;
    };
  }

  public boolean hasBlocks() {
    return !sums.isEmpty();
  }

  /** The words and the arrays start with room for the schedule's own. */
  public Launch launch(long[] ownWords, List<NdArray> ownArrays, TransferCounts traffic) {
    long runs = Math.ceilDiv(set.count(), runLength);
    long[] words = ownWords.clone();
    words[Word.ELEMENTS.ordinal()] = set.count();
    words[Word.RUNS.ordinal()] = runs;
    words[Word.RUN_LENGTH.ordinal()] = runLength;
    words[Word.RUNS_PER_BLOCK.ordinal()] = runsPerBlock;
    List<NdArray> arrays = new ArrayList<>();
    for (OrderedSum sum : sums) {
      arrays.addAll(sum.tables());
    }
    arrays.addAll(ownArrays.subList(arrays.size(), ownArrays.size()));
    long[] blocks = {Math.ceilDiv(runs, runsPerBlock)};
    return new Launch(new long[1], blocks, words, arrays, traffic, set.count());
  }

  /**
   * Adds what the loop has set aside. The maps go first: how much of a sum they have added in place
   * depends on the blocks, so nothing may come between that part and the rest.
   */
  public void complete(SumKernels passes) {
    for (OrderedSum sum : sums) {
      if (sum instanceof OrderedSum.Mapped) {
        sum.complete(passes);
      }
    }
    for (OrderedSum sum : sums) {
      if (sum instanceof OrderedSum.Whole) {
        sum.complete(passes);
      }
    }
  }

  ElementSet set() {
    return set;
  }

  long runLength() {
    return runLength;
  }

  @Nullable OrderedSum sumOf(ElementBinding binding) {
    return sums.stream()
        .filter(sum -> sum.binding().number() == binding.number())
        .findFirst()
        .orElse(null);
  }
}
