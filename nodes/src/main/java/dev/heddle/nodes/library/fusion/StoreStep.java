package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.nodes.runtime.trace.Shadows;
import dev.heddle.nodes.runtime.trace.Step;
import dev.heddle.nodes.runtime.trace.StepDerivative;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An array expression that goes to a view. Its arrays have the view's shape, and none has another
 * of the view's elements at a position.
 */
record StoreStep(Fusion fusion, NdArray target, Term term, boolean isFresh) implements Step {
  @Override
  public List<NdArray> reads() {
    return term.arrays();
  }

  @Override
  public List<NdArray> writes() {
    return List.of(target);
  }

  @Override
  public Step over(UnaryOperator<NdArray> place) {
    return new StoreStep(fusion, place.apply(target), term.withViews(place), isFresh);
  }

  @Override
  public void execute() {
    // A scalar operation needs none of what a pass over arrays decides.
    if (target.size() == 1
        && target.storage().isLocal()
        && reads().stream().allMatch(array -> array.storage().isLocal())) {
      target.store(target.offset(), fusion.values(term).getAsLong());
    } else {
      long[] shape = target.shape();
      fusion
          .stores()
          .store(
              List.of(target),
              List.of(new DeferredArray(term, shape).over(shape).as(target.type())));
    }
  }

  @Override
  public @Nullable StepDerivative differentiate(Mode mode) {
    if (!TermDerivatives.isActive(term, mode::isActive)) {
      return isFresh || !mode.isActive(target)
          ? null
          : new StepDerivative(List.of(), List.of(), true, shadows -> shadows.clear(target));
    }
    if (!mode.isReverse()) {
      return new StepDerivative(List.of(), writes(), true, this::pushForward);
    }
    TermWeights weights = new TermWeights(fusion, term, target.shape(), target, mode);
    // No earlier step has a use for the shadow of an array that was not active.
    boolean clears = !isFresh && mode.isActive(target);
    return new StepDerivative(
        weights.needs(), writes(), false, shadows -> pullBack(shadows, weights, clears));
  }

  private void pushForward(Shadows shadows) {
    Term tangent = TermDerivatives.pushForward(term, shadows::existing);
    if (tangent == null) {
      shadows.clear(target);
    } else {
      NdArray fresh = shadows.unfilled(target);
      fusion.traced().store(fresh != null ? fresh : shadows.shadow(target), tangent, isFresh);
    }
  }

  private void pullBack(Shadows shadows, TermWeights weights, boolean clears) {
    NdArray weight = shadows.existing(target);
    // A cell's shadow exists as soon as any near it has a weight.
    if (weight == null
        || (isFresh
            && fusion.kernels().state().trace() == null
            && weight.storage().isLocal()
            && weight.load(weight.offset()) == 0)) {
      return;
    }
    if (!weights.pass(shadows, weight, target) && clears) {
      shadows.clear(target);
    }
  }
}
