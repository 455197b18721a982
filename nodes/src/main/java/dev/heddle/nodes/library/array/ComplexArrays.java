package dev.heddle.nodes.library.array;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.complex.ComplexMath;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.DeferredComplex;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.ComplexValue;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What only the interpreter does with complex arrays: stores, literals, and Java's memory. */
public final class ComplexArrays {
  private ComplexArrays() {}

  /** Gives {@code store} each part of the target, with that of the value. */
  @TruffleBoundary
  public static void eachPart(
      Fusion fusion, ComplexValue target, Object value, BiConsumer<ArrayValue, Object> store) {
    ArrayValue real = (ArrayValue) target.real();
    // The second part must not read what the first has written.
    Object safe =
        value instanceof DeferredComplex deferred
                && Stream.of(deferred.storages())
                    .anyMatch(read -> read.equals(real.data().storage()) || !read.isLocal())
            ? fusion.force(value)
            : value;
    ComplexMath<Object> math = new ComplexMath<>(new ConcreteReals(fusion));
    store.accept(real, math.real(safe));
    store.accept((ArrayValue) target.imag(), math.imagOrZero(safe));
  }

  /** {@code target op= value} in place. */
  @TruffleBoundary
  public static void update(Fusion fusion, ComplexValue target, Op op, Object value) {
    if (op == Op.ADD || op == Op.SUB) {
      eachPart(
          fusion, target, value, (part, operand) -> Elementwise.update(fusion, part, op, operand));
    } else {
      eachPart(
          fusion,
          target,
          Operators.apply(fusion, op, List.of(target, value)),
          (part, result) -> Elementwise.assign(fusion, part.data(), result));
    }
  }

  /** An array literal, whose leaves may be complex. */
  @TruffleBoundary
  public static Object literal(Fusion fusion, long[] outer, Object[] leaves) {
    if (Stream.of(leaves).noneMatch(ComplexValue.class::isInstance)) {
      return Constructors.literal(fusion, outer, leaves);
    }
    ComplexMath<Object> math = new ComplexMath<>(new ConcreteReals(fusion));
    NdArray real =
        Constructors.literal(fusion, outer, Stream.of(leaves).map(math::real).toArray()).data();
    Object[] imag =
        Stream.of(leaves)
            .map(leaf ->
                ((ComplexValue)
                        fusion.force(math.convert(leaf, ComplexType.of(real.type().computedIn()))))
                    .imag())
            .toArray();
    ScalarType type = real.type().computedIn();
    return fusion.compute(
        new DeferredComplex(
            DeferredArray.of(real).as(type),
            DeferredArray.of(Constructors.literal(fusion, outer, imag).data())));
  }

  /** Its floats, with the parts along a last axis: a view if they are neighbours, else a copy. */
  public static NdArray pairs(Fusion fusion, ComplexValue array) {
    NdArray view = array.pairs();
    return view != null
        ? view
        : Objects.requireNonNull(
            ((ComplexValue)
                    fusion.force(
                        new ComplexMath<>(new ConcreteReals(fusion)).convert(array, array.type())))
                .pairs());
  }

  /** A view of floats, of which each two along the last axis are one number. */
  public static ComplexValue view(NdArray floats, long @Nullable [] shape) {
    if (!floats.isContiguous() || floats.length(floats.rank() - 1) % 2 != 0) {
      throw HeddleError.value(
              "only floats in one piece, with a last axis of even length, can be viewed as complex")
          .withHint("convert with `c128(a)`, or `complex(re, im)`");
    }
    long[] own = floats.shape();
    own[own.length - 1] /= 2;
    return ComplexValue.over(floats, shape == null ? own : Shapes.reshaped(own, shape));
  }
}
