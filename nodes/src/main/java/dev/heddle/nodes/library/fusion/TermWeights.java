package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.nodes.library.fusion.TermDerivatives.Share;
import dev.heddle.nodes.runtime.trace.Shadows;
import dev.heddle.nodes.runtime.trace.Step;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The way back through an expression. It computes again what it needs, in one pass for all arrays
 * that allow it.
 */
final class TermWeights {
  /** The size of the terms in one pass, which keeps its kernel quick to compile. */
  private static final int LARGEST_PASS = 2048;

  private final Fusion fusion;
  private final long[] shape;

  /** Stands for the expression's weight in the shares. */
  private final NdArray placeholder;

  private final List<Share> shares;

  /** Every array of the term has this shape. {@code target} is where it goes. */
  TermWeights(Fusion fusion, Term term, long[] shape, NdArray target, Step.Mode mode) {
    this.fusion = fusion;
    this.shape = shape;
    placeholder = target.over(target.storage());
    shares = TermDerivatives.pullBack(term, new Term.Elements(placeholder), mode::isActive);
  }

  List<NdArray> needs() {
    List<NdArray> arrays = new ArrayList<>();
    for (Share share : shares) {
      share.weight().addArrays(arrays);
    }
    arrays.removeIf(placeholder::equals);
    return arrays;
  }

  /**
   * Adds to the shadows. The shadow of {@code replaced} is the weight itself, and is set instead.
   * Gives whether that array has a share.
   */
  boolean pass(Shadows shadows, NdArray weight, @Nullable NdArray replaced) {
    IdentityHashMap<Term, Term> ready = new IdentityHashMap<>(4);
    List<Share> together = new ArrayList<>();
    Share own = null;
    boolean fuses = !fusion.traced().isOn() && Shapes.size(shape) > 1;
    int size = 0;
    for (Share share : shares) {
      if (replaced != null && share.array().isSameView(replaced)) {
        own = share;
      } else if (fuses && size < LARGEST_PASS && isApart(share.array(), together, replaced)) {
        together.add(share);
        size += share.weight().size();
      } else {
        fusion
            .traced()
            .addWeight(shadows, share.array(), placed(share, shadows, weight, ready, true));
      }
    }
    List<NdArray> targets = new ArrayList<>();
    List<Term> terms = new ArrayList<>();
    for (Share share : together) {
      terms.add(
          TracedArrays.withWeight(
              shadows, share.array(), placed(share, shadows, weight, ready, false)));
      targets.add(shadows.shadow(share.array()));
    }
    // It comes last, since the others read what it changes.
    if (own != null && !own.weight().equals(new Term.Elements(placeholder))) {
      terms.add(TracedArrays.withoutNegativeZero(placed(own, shadows, weight, ready, false)));
      targets.add(weight);
    }
    if (targets.size() == 1) {
      fusion.traced().store(targets.getFirst(), terms.getFirst(), false);
    } else if (!targets.isEmpty()) {
      fusion.stores().store(targets, terms);
    }
    return own != null;
  }

  private static boolean isApart(NdArray array, List<Share> others, @Nullable NdArray replaced) {
    for (Share other : others) {
      if (other.array().storage().equals(array.storage())) {
        return false;
      }
    }
    return !array.repeats() && (replaced == null || !replaced.storage().equals(array.storage()));
  }

  /** The share's weight on the memory of the way back. */
  private Term placed(
      Share share,
      Shadows shadows,
      NdArray weight,
      IdentityHashMap<Term, Term> ready,
      boolean mayKeep) {
    return ready.computeIfAbsent(
        share.weight(),
        _ -> {
          Term placed =
              share
                  .weight()
                  .withViews(array -> array.equals(placeholder) ? weight : shadows.original(array));
          return mayKeep && isWorthKeeping(share)
              ? new Term.Elements(fusion.compute(new DeferredArray(placed, shape)).data())
              : placed;
        });
  }

  /** As for the operands of a sum inside a math function. */
  @SuppressWarnings("ReferenceEquality") // Those get the very same term.
  private boolean isWorthKeeping(Share share) {
    return shares.stream().filter(other -> other.weight() == share.weight()).count() > 1
        && share.weight().size() > Term.MATH_SIZE;
  }
}
