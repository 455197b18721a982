package dev.heddle.nodes.library.element;

import dev.heddle.nodes.value.ElementArgument.Route;
import java.util.ArrayList;
import java.util.List;

/** Cuts the launches of one context into runs and blocks, and keeps their plans and memory. */
public final class ElementPlanner {
  /** The CPU may put a block in each lane of a vector, so a thread needs at least this many. */
  private static final int BLOCKS_PER_THREAD = 32;

  /** The loop writes to every bin in turn, which is slow if there are many. */
  private static final int BINS_PER_THREAD = 4;

  private static final long SHORTEST_BLOCK = 64;

  /** A worker sees that another has failed only between blocks. */
  private static final long LONGEST_BLOCK = 1 << 20;

  // These three decide the bits of a sum into a whole array.
  private static final long MOST_RUNS = 1 << 16;
  private static final long FEWEST_RUNS = 16;
  private static final long MOST_PARTIAL_VALUES = 1 << 24;

  private final int threads;
  private final MapCache maps = new MapCache();
  private final ScratchArrays scratch = new ScratchArrays();

  public ElementPlanner(int threads) {
    this.threads = threads;
  }

  public MapCache maps() {
    return maps;
  }

  /**
   * For a set that is not empty, and whose maps have been checked. Any schedule gives the same bits
   * on any backend; {@code forGpu} asks for the shortest blocks, and so the most work-items.
   */
  public ElementSchedule schedule(ElementSet set, boolean forGpu) {
    long count = set.count();
    List<ElementBinding> shared = new ArrayList<>();
    long wholeValues = -1;
    for (ElementBinding binding : set.bindings()) {
      if (binding.isOrdered() && binding.route() != Route.ROW) {
        shared.add(binding);
      }
      if (binding.isOrdered() && binding.route() == Route.WHOLE) {
        wholeValues = Math.max(wholeValues, binding.array().size());
      }
    }
    long block =
        forGpu || shared.isEmpty()
            ? 1
            : Math.clamp(
                Math.ceilDiv(count, (long) BLOCKS_PER_THREAD * threads),
                SHORTEST_BLOCK,
                LONGEST_BLOCK);
    long run = wholeValues < 0 ? block : runLength(count, Math.max(1, wholeValues));
    long runsPerBlock = Math.ceilDiv(block, run);
    List<OrderedSum> sums = new ArrayList<>();
    for (ElementBinding binding : shared) {
      if (binding.route() == Route.WHOLE) {
        long values = Math.ceilDiv(count, run) * binding.array().size();
        sums.add(new OrderedSum.Whole(binding, scratch.take(binding, values)));
      } else {
        int bins = forGpu ? Integer.MAX_VALUE : BINS_PER_THREAD * threads;
        ScatterPlan.Cut cut = new ScatterPlan.Cut(run * runsPerBlock, bins, mustWait(set, binding));
        ScatterPlan plan = maps.facts(binding.argument().requireMap()).plan(binding, cut);
        long values = plan.rows().size() * binding.argument().width();
        sums.add(new OrderedSum.Mapped(binding, plan, scratch.take(binding, values)));
      }
    }
    return new ElementSchedule(set, run, runsPerBlock, sums);
  }

  /**
   * Depends on the shapes alone. The partial sums hold about a value for each element, so that
   * clearing and adding them costs no more than the loop.
   */
  private static long runLength(long count, long values) {
    long fewest = Math.clamp(MOST_PARTIAL_VALUES / values, 1, FEWEST_RUNS);
    long affordable = Math.clamp(count, MOST_RUNS, MOST_PARTIAL_VALUES) / values;
    return Math.ceilDiv(count, Math.clamp(affordable, fewest, MOST_RUNS));
  }

  /** Whether another argument may add to the same memory first, so that none is added in place. */
  private static boolean mustWait(ElementSet set, ElementBinding via) {
    for (ElementBinding other : set.bindings()) {
      boolean goesFirst =
          other.route() == Route.ROW
              || (other.route() == Route.VIA && other.number() < via.number());
      if (goesFirst && other.isOrdered() && other.array().overlaps(via.array())) {
        return true;
      }
    }
    return false;
  }
}
