package dev.heddle.nodes.execution.launch;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.derivative.LaunchDerivative;
import dev.heddle.language.derivative.LaunchFacts;
import dev.heddle.nodes.runtime.trace.Step;
import dev.heddle.nodes.runtime.trace.StepDerivative;
import dev.heddle.nodes.value.LaunchRange;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A launch, as a trace takes it.
 *
 * @param plain runs it from its source instead, with its tools and its messages
 */
record KernelStep(
    TracedKernel kernel,
    List<NdArray> arrays,
    long[] words,
    LaunchRange range,
    TracedKernel.Call call,
    @Nullable Runnable plain)
    implements Step {
  KernelStep runningAs(@Nullable Runnable source) {
    return new KernelStep(kernel, arrays, words, range, call, source);
  }

  /**
   * As one work-item, if its derivative depends on the order of the work-items. The language leaves
   * that order open.
   */
  KernelStep inOrderIfNeeded(Runnable source) {
    return kernel.usesOrder() || kernel.hasWinners()
        ? new StageArrays(this, UnaryOperator.identity(), null)
            .step(kernel.serial())
            .runningAs(kernel.usesOrder() ? null : source)
        : runningAs(source);
  }

  @Override
  public List<NdArray> reads() {
    return arrays;
  }

  @Override
  public List<NdArray> writes() {
    return kernel.changed().stream().mapToObj(arrays::get).toList();
  }

  @Override
  public boolean overwrites() {
    return false;
  }

  @Override
  public Step over(UnaryOperator<NdArray> place) {
    return new KernelStep(
        kernel.silent(), arrays.stream().map(place).toList(), words, range, call, null);
  }

  @Override
  public void execute() {
    if (plain != null) {
      plain.run();
    } else if (range.size() == 1 || kernel.ordered().isEmpty()) {
      kernel.launch(arrays, words, range, call);
    } else {
      new StageArrays(this, UnaryOperator.identity(), null).runInOrder();
    }
  }

  @Override
  public @Nullable StepDerivative differentiate(Mode mode) {
    BitSet active = where(arrays.size(), i -> mode.isActive(arrays.get(i)));
    if (active.isEmpty()) {
      return null;
    }
    LaunchDerivative derivative =
        kernel.derivative(
            new LaunchFacts(
                mode.isReverse(),
                active,
                memories(),
                where(arrays.size(), i -> arrays.get(i).repeats()),
                where(range.extents().length, d -> range.extents()[d] == 1),
                mode.isLast()));
    List<NdArray> outputs =
        derivative.active().stream().filter(kernel.changed()::get).mapToObj(arrays::get).toList();
    // Of arrays that overlap, all are active or none is.
    List<NdArray> activated =
        derivative.active().stream()
            .filter(i -> !active.get(i) || kernel.changed().get(i))
            .mapToObj(arrays::get)
            .toList();
    KernelStep bare = runningAs(null);
    return derivative.stages().isEmpty()
        ? null
        : new StepDerivative(
            derivative.needed().mapToObj(arrays::get).toList(),
            activated,
            false,
            shadows -> {
              if (!mode.isReverse()
                  || outputs.stream().anyMatch(output -> shadows.existing(output) != null)) {
                new StageArrays(bare, shadows::original, shadows).run(derivative);
              }
            });
  }

  private static BitSet where(int count, IntPredicate test) {
    BitSet found = new BitSet();
    IntStream.range(0, count).filter(test).forEach(found::set);
    return found;
  }

  private List<Integer> memories() {
    List<Integer> memories = new ArrayList<>();
    for (int i = 0; i < arrays.size(); i++) {
      memories.add(i);
      for (int earlier = 0; earlier < i; earlier++) {
        if (arrays.get(i).storage().equals(arrays.get(earlier).storage())
            && arrays.get(i).overlaps(arrays.get(earlier))) {
          Collections.replaceAll(memories, memories.get(i), memories.get(earlier));
        }
      }
    }
    return memories;
  }
}
