package dev.heddle.nodes.library.array;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.Term;
import dev.heddle.nodes.library.fusion.TracedArrays;
import dev.heddle.nodes.runtime.trace.Shadows;
import dev.heddle.nodes.runtime.trace.Step;
import dev.heddle.nodes.runtime.trace.StepDerivative;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Gives the least or greatest of some elements its derivative, which the winners share evenly. It
 * copies the value, which is already known.
 *
 * @param axis negative for all elements, whose extremum has the shape (1)
 */
record ExtremumStep(Fusion fusion, NdArray target, NdArray value, NdArray elements, int axis)
    implements Step {
  @Override
  public List<NdArray> reads() {
    return List.of(value, elements);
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
    return new ExtremumStep(
        fusion, place.apply(target), place.apply(value), place.apply(elements), axis);
  }

  @Override
  public void execute() {
    fusion.assign(target, DeferredArray.of(value));
  }

  @Override
  public @Nullable StepDerivative differentiate(Mode mode) {
    return mode.isActive(elements)
        ? new StepDerivative(
            reads(),
            writes(),
            false,
            shadows -> {
              NdArray given = shadows.existing(mode.isReverse() ? target : elements);
              if (given != null) {
                pass(shadows, given, mode.isReverse());
              }
            })
        : null;
  }

  private void pass(Shadows shadows, NdArray given, boolean isReverse) {
    TracedArrays traced = fusion.traced();
    long[] shape = elements.shape();
    Term element = new Term.Elements(shadows.original(elements));
    Term wins =
        Term.apply(
            Op.OR,
            Term.apply(Op.EQ, element, spread(shadows.original(value))),
            Term.apply(Op.NE, element, element));
    NdArray winners = traced.sum(new DeferredArray(wins.as(elements.type()), shape), axis);
    Term share =
        new Term.Apply(
            Operation.select(elements.type()),
            List.of(
                wins,
                Term.apply(
                    Op.DIV, isReverse ? spread(given) : new Term.Elements(given), spread(winners)),
                new Term.Scalar(elements.type(), 0, true)));
    if (isReverse) {
      traced.addWeight(shadows, elements, share);
    } else {
      traced.addWeight(
          shadows, target, new Term.Elements(traced.sum(new DeferredArray(share, shape), axis)));
    }
  }

  private Term spread(NdArray reduced) {
    return new Term.Elements(
        (axis < 0 ? reduced : reduced.withNewAxis(axis)).broadcastTo(elements.shape()));
  }
}
