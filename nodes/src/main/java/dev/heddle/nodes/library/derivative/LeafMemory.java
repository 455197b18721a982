package dev.heddle.nodes.library.derivative;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.array.ConcreteReals;
import dev.heddle.nodes.library.array.Elementwise;
import dev.heddle.nodes.library.complex.ComplexMath;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.PreludeKernels;
import dev.heddle.nodes.library.fusion.Term;
import dev.heddle.nodes.library.fusion.TracedArrays;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.runtime.trace.Shadows;
import dev.heddle.nodes.runtime.trace.Trace;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.Scalars;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Moves between the leaves of a value and the arrays that a trace follows. */
final class LeafMemory {
  private final Fusion fusion;
  private final ContextState state;

  LeafMemory(Fusion fusion) {
    this.fusion = fusion;
    state = fusion.kernels().state();
  }

  /** Null for a plain scalar. */
  static @Nullable NdArray arrayOf(Object leaf) {
    return leaf instanceof ArrayValue array
        ? array.data()
        : leaf instanceof ActiveScalar active ? active.cell() : null;
  }

  /** A copy, with the derivatives that the current trace has for it. */
  Object copy(Object leaf) {
    return leaf instanceof ArrayValue array
        ? new ArrayValue(Elementwise.copy(fusion, array.data()))
        : ComplexValue.isArray(leaf)
            ? fusion.force(
                new ComplexMath<>(new ConcreteReals(fusion))
                    .convert(leaf, ((ComplexValue) leaf).type()))
            : leaf;
  }

  /** A copy with none. */
  Object detached(Object value) {
    return state.under(
        null,
        () ->
            Leaves.map(
                value,
                leaf ->
                    Leaves.hasDerivative(leaf)
                        ? ActiveScalar.replaceAll(copy(leaf), ActiveScalar::value)
                        : leaf));
  }

  /** A scalar, or each part of a complex one, in a cell of the trace. Other leaves stay. */
  Object inCells(Object leaf, Trace trace) {
    if (leaf instanceof ComplexValue complex) {
      return complex.map(part -> inCells(part, trace));
    }
    ScalarType type = Scalars.typeOf(ActiveScalar.plain(leaf));
    if (type == null || !type.isFloat()) {
      return leaf;
    }
    NdArray cell = trace.cell(type);
    fusion.traced().store(cell, TracedArrays.termOf(leaf, type), true);
    return new ActiveScalar(cell);
  }

  /** The leaf on other memory. A scalar is then as active as that is. */
  Object over(Object leaf, UnaryOperator<NdArray> place) {
    return switch (leaf) {
      case ArrayValue array -> new ArrayValue(place.apply(array.data()));
      case ActiveScalar active -> fusion.traced().element(place.apply(active.cell()));
      case ComplexValue complex -> complex.map(part -> over(part, place));
      default -> leaf;
    };
  }

  /** Whether it is no real number but 0, and no array that holds one. */
  boolean isZero(Object leaf) {
    ScalarType type = Scalars.typeOf(ActiveScalar.plain(leaf));
    if (leaf instanceof ArrayValue array) {
      DeferredArray elements = DeferredArray.of(array.data());
      return fusion.reduce(Reduction.ANY, elements.as(ScalarType.BOOL)) == 0;
    }
    return type == null || Scalars.convert(ActiveScalar.plain(leaf), ScalarType.BOOL) == 0;
  }

  /** Adds what is given for a value to its shadows. */
  void add(Shadows shadows, Predicate<NdArray> isActive, Object value, Object given, String what) {
    Leaves.match(
        value,
        given,
        what,
        (leaf, part) -> {
          NdArray array = arrayOf(leaf);
          if (array != null && isActive.test(array)) {
            fusion
                .traced()
                .addWeight(
                    shadows,
                    array,
                    part instanceof ArrayValue elements
                        ? new Term.Elements(elements.data())
                        : TracedArrays.termOf(part, array.type()));
          }
        });
  }

  /** What the shadows have for a leaf, in memory of its own; none if it has no derivative. */
  Object derivativeOf(Object leaf, Function<NdArray, @Nullable NdArray> shadows) {
    if (leaf instanceof ComplexValue complex) {
      return copy(complex.map(part -> derivativeOf(part, shadows)));
    }
    if (!Leaves.isFloat(leaf)) {
      return None.VALUE;
    }
    NdArray array = arrayOf(leaf);
    NdArray shadow = array == null ? null : shadows.apply(array);
    if (leaf instanceof ArrayValue own) {
      return shadow == null
          ? new ArrayValue(NdArray.zeros(own.data().type(), own.data().shape()))
          : fusion.compute(
              DeferredArray.of(shadow)
                  .with(TracedArrays.withoutNegativeZero(new Term.Elements(shadow))));
    }
    return shadow == null
        ? Scalars.box(Objects.requireNonNull(Scalars.typeOf(ActiveScalar.plain(leaf))), 0)
        : fusion.traced().scalar(TracedArrays.withoutNegativeZero(new Term.Elements(shadow)));
  }

  /**
   * The same for an argument's copy, whose shadow is about to be dropped. A large one is given as
   * it is.
   */
  Object takeDerivative(Object leaf, Function<NdArray, @Nullable NdArray> shadows) {
    NdArray shadow = leaf instanceof ArrayValue array ? shadows.apply(array.data()) : null;
    return shadow == null || PreludeKernels.isSmall(shadow.size())
        ? derivativeOf(leaf, shadows)
        : new ArrayValue(shadow);
  }

  /** Once a trace has ended, its scalars are plain, unless one around it follows them. */
  Object settled(Object value) {
    return ActiveScalar.replaceInPlace(
        value, active -> fusion.traced().isActive(active.cell()) ? active : active.value());
  }
}
