package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.nodes.runtime.trace.Step;
import dev.heddle.nodes.runtime.trace.StepDerivative;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The sum of an expression along an axis, or for a negative one of all its elements, into new
 * memory.
 */
record SumStep(Fusion fusion, NdArray target, Term term, List<Long> lengths, int axis)
    implements Step {
  @Override
  public List<NdArray> reads() {
    return term.arrays();
  }

  @Override
  public List<NdArray> writes() {
    return List.of(target);
  }

  @Override
  public boolean isFresh() {
    return true;
  }

  @Override
  public Step over(UnaryOperator<NdArray> place) {
    return new SumStep(fusion, place.apply(target), term.withViews(place), lengths, axis);
  }

  private long[] shape() {
    return lengths.stream().mapToLong(length -> length).toArray();
  }

  @Override
  public void execute() {
    DeferredArray source = new DeferredArray(term, shape());
    if (axis < 0) {
      target.store(target.offset(), fusion.reduce(Reduction.SUM, source));
    } else {
      fusion.reduce(target, Reduction.SUM, source, axis);
    }
  }

  @Override
  public @Nullable StepDerivative differentiate(Mode mode) {
    if (!TermDerivatives.isActive(term, mode::isActive)) {
      return null;
    }
    if (!mode.isReverse()) {
      return new StepDerivative(
          List.of(),
          writes(),
          true,
          shadows -> {
            Term tangent = TermDerivatives.pushForward(term, shadows::existing);
            if (tangent != null) {
              fusion
                  .kernels()
                  .state()
                  .run(new SumStep(fusion, shadows.shadow(target), tangent, lengths, axis));
            }
          });
    }
    TermWeights weights = new TermWeights(fusion, term, shape(), target, mode);
    return new StepDerivative(
        weights.needs(),
        writes(),
        false,
        shadows -> {
          NdArray weight = shadows.existing(target);
          if (weight != null) {
            weights.pass(
                shadows, (axis < 0 ? weight : weight.withNewAxis(axis)).broadcastTo(shape()), null);
          }
        });
  }
}
