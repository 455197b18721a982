package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.nodes.library.fusion.TermDerivatives.Share;
import dev.heddle.nodes.runtime.trace.Shadows;
import dev.heddle.nodes.runtime.trace.Step;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The way back through an expression: one pass for each of its active arrays. The passes compute
 * again what they need.
 */
final class TermWeights {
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

  boolean isEmpty() {
    return shares.isEmpty();
  }

  List<NdArray> needs() {
    return shares.stream()
        .flatMap(share -> share.weight().arrays().stream())
        .filter(array -> !array.equals(placeholder))
        .toList();
  }

  /**
   * Adds to the shadows. The share of {@code replaced}, whose shadow is the weight itself, is given
   * back instead; null if it has none.
   */
  @Nullable Term pass(Shadows shadows, NdArray weight, @Nullable NdArray replaced) {
    Term own = null;
    IdentityHashMap<Term, Term> ready = new IdentityHashMap<>();
    for (Share share : shares) {
      Term term =
          ready.computeIfAbsent(
              share.weight(),
              _ -> {
                Term placed =
                    share
                        .weight()
                        .withViews(
                            array -> array.equals(placeholder) ? weight : shadows.original(array));
                return isWorthKeeping(share)
                    ? new Term.Elements(fusion.compute(new DeferredArray(placed, shape)).data())
                    : placed;
              });
      if (replaced != null && share.array().isSameView(replaced)) {
        own = term;
      } else {
        fusion.traced().addWeight(shadows, share.array(), term);
      }
    }
    return own;
  }

  /** As for the operands of a sum inside a math function. */
  @SuppressWarnings("ReferenceEquality") // Those get the very same term.
  private boolean isWorthKeeping(Share share) {
    return shares.stream().filter(other -> other.weight() == share.weight()).count() > 1
        && share.weight().size() > Term.MATH_SIZE;
  }
}
