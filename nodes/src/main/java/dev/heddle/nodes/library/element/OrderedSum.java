package dev.heddle.nodes.library.element;

import dev.heddle.language.array.NdArray;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.TupleValue;
import java.util.List;

/** The memory of a float sum that several elements add to, and the passes that complete it. */
sealed interface OrderedSum {
  ElementBinding binding();

  /** What the generated loop is passed, in the order in which it takes them. */
  List<NdArray> tables();

  void complete(SumKernels passes);

  /** Through a map. The stage holds a row for each update that the plan stages. */
  record Mapped(ElementBinding binding, ScatterPlan plan, NdArray stage) implements OrderedSum {
    @Override
    public List<NdArray> tables() {
      return List.of(plan.isStaged(), plan.places(), plan.blockStarts(), stage);
    }

    @Override
    public void complete(SumKernels passes) {
      NdArray array = binding.array();
      long width = binding.argument().width();
      if (stage.size() > 0) {
        passes.run(
            "add_staged",
            (plan.binStarts().size() - 1) * width,
            memoryOf(array),
            array.offset() - array.lowest(),
            array.stride(0),
            width,
            axesFrom(1, array),
            new ArrayValue(plan.binStarts()),
            new ArrayValue(plan.rows()),
            new ArrayValue(stage));
      }
    }
  }

  /** Into a whole array. Each run of elements has a dense copy among the partial sums. */
  record Whole(ElementBinding binding, NdArray partials) implements OrderedSum {
    /** More partial sums than this are first folded into this many, side by side. */
    private static final long FOLDED = 256;

    @Override
    public List<NdArray> tables() {
      return List.of(partials);
    }

    @Override
    public void complete(SumKernels passes) {
      NdArray array = binding.array();
      long size = array.size();
      if (partials.size() > FOLDED * size) {
        passes.run("fold_partials", FOLDED * size, new ArrayValue(partials));
      }
      if (size > 0) {
        passes.run(
            "add_partials",
            size,
            memoryOf(array),
            array.offset() - array.lowest(),
            axesFrom(0, array),
            new ArrayValue(partials),
            Math.min(partials.size(), FOLDED * size));
      }
    }
  }

  /** From its lowest element to its highest, so that one kernel serves every rank. */
  private static ArrayValue memoryOf(NdArray array) {
    return new ArrayValue(array.view(array.lowest(), new long[] {array.span()}, new long[] {1}));
  }

  /** The length and the stride of each, the last axis first. */
  private static TupleValue axesFrom(int first, NdArray array) {
    Object[] axes = new Object[array.rank() - first];
    for (int i = 0; i < axes.length; i++) {
      int axis = array.rank() - 1 - i;
      axes[i] = TupleValue.ofLongs(array.length(axis), array.stride(axis));
    }
    return new TupleValue(axes);
  }
}
