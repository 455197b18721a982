package dev.heddle.nodes.library.array;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Slice;
import dev.heddle.language.scalar.Op;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.Term;
import dev.heddle.nodes.value.ArrayValue;
import java.util.Objects;

/**
 * Reductions of an active expression. A sum or an extremum is a step. A product has the value that
 * it always has, and the slope of a formula in sums and products.
 */
final class ActiveReductions {
  private ActiveReductions() {}

  static boolean concern(Fusion fusion, Reduction reduction, DeferredArray source) {
    return reduction.result(source.type()).isFloat() && fusion.traced().isActive(source.term());
  }

  /**
   * In the working type, along an axis; for a negative one, of all elements in the shape (1). A
   * mean is left as a sum.
   */
  static NdArray reduce(Fusion fusion, Reduction reduction, DeferredArray source, int axis) {
    if (reduction.combiner() == Op.ADD) {
      return fusion.traced().sum(source, axis);
    }
    NdArray elements =
        source.term() instanceof Term.Elements(NdArray array) && source.hasShape(array.shape())
            ? array
            : fusion.compute(source.with(source.term())).data();
    NdArray value =
        fusion
            .kernels()
            .state()
            .under(
                null,
                () ->
                    axis >= 0
                        ? fusion.reduce(reduction, DeferredArray.of(elements), axis)
                        : fusion
                            .compute(
                                new DeferredArray(
                                    new Term.Scalar(
                                        elements.type(),
                                        fusion.reduce(reduction, DeferredArray.of(elements)),
                                        false),
                                    new long[] {1}))
                            .data());
    if (elements.size() == 0) {
      return value;
    }
    if (reduction != Reduction.PROD) {
      NdArray target = NdArray.unfilled(value.type(), value.shape());
      fusion.kernels().state().run(new ExtremumStep(fusion, target, value, elements, axis));
      return target;
    }
    Term smooth =
        new Term.Elements(
            Objects.requireNonNull(
                product(fusion, lines(fusion, elements, axis)).reshaped(value.shape())));
    return fusion
        .compute(
            new DeferredArray(
                Term.apply(Op.WITH_SLOPE, new Term.Elements(value), smooth), value.shape()))
        .data();
  }

  /** A copy whose last axis is the one to reduce. */
  private static NdArray lines(Fusion fusion, NdArray elements, int axis) {
    return axis < 0
        ? Objects.requireNonNull(Elementwise.copy(fusion, elements).reshaped(1, elements.size()))
        : Elementwise.copy(fusion, elements.withAxisLast(axis));
  }

  /** By halves, since dividing the product by each element would fail at a zero. */
  private static NdArray product(Fusion fusion, NdArray lines) {
    int last = lines.rank() - 1;
    for (long length = lines.length(last); length > 1; length -= length / 2) {
      long half = length / 2;
      Elementwise.update(
          fusion,
          new ArrayValue(lines.slice(last, new Slice(0, half, 1))),
          Op.MUL,
          new ArrayValue(lines.slice(last, new Slice(length - half, half, 1))));
    }
    return Elementwise.copy(fusion, lines.select(last, 0));
  }
}
