package dev.heddle.nodes.library.array;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.derivative.Partials;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.Term;
import dev.heddle.nodes.library.fusion.TracedArrays;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/**
 * Operations on each element of arrays, with broadcasting. An array here may be {@link
 * DeferredArray}.
 */
public final class Elementwise {
  private Elementwise() {}

  /**
   * At least one operand is an array; the others are scalars or literals. Every error is found now.
   */
  public static DeferredArray apply(Fusion fusion, Op op, List<Object> operands) {
    return new ArrayPlan(fusion, op, operands.toArray()).apply(operands.toArray());
  }

  /**
   * The first element of {@code values} at which the condition holds. It is quick if there is none.
   */
  static OptionalLong firstWhere(Fusion fusion, DeferredArray condition, Term values) {
    if (!(Boolean) Reductions.whole(fusion, Reduction.ANY, condition)) {
      return OptionalLong.empty();
    }
    LongSupplier holds = fusion.values(condition.over(condition.shape()));
    LongSupplier elements = fusion.values(condition.with(values).over(condition.shape()));
    return LongStream.generate(elements).filter(_ -> holds.getAsLong() != 0).findFirst();
  }

  /** A new contiguous array. */
  public static NdArray converted(Fusion fusion, NdArray source, ScalarType to) {
    return fusion.compute(DeferredArray.of(source).as(to)).data();
  }

  public static NdArray copy(Fusion fusion, NdArray source) {
    return converted(fusion, source, source.type());
  }

  public static Object bitcast(Fusion fusion, Object given, ScalarType to) {
    Object value = ActiveScalar.plain(given);
    DeferredArray array = DeferredArray.from(value);
    if (array != null
        ? fusion.traced().isActive(array.term())
        : fusion.traced().holdsActive(given)) {
      throw Partials.noDerivative("`bitcast`");
    }
    if (array != null) {
      return array.with(new Term.Apply(Operation.bitcast(array.type(), to), List.of(array.term())));
    }
    ScalarType from = Scalars.typeOf(value);
    if (from == null) {
      throw Typing.misfit("bitcast", List.of(ValueKinds.of(value)));
    }
    return Scalars.box(to, Operation.bitcast(from, to).apply(Scalars.bits(value, from), 0, 0));
  }

  /** Stores a scalar or an array in a view, as if the value were computed first. */
  @TruffleBoundary
  public static void assign(Fusion fusion, NdArray target, Object value) {
    DeferredArray source = stored(value, target.type());
    if (target.rank() == 0 && source.rank() > 0) {
      throw ValueKinds.cannotStore(ValueKinds.array(source.type()), target.type());
    }
    fusion.assign(target, source);
  }

  /** What is to be stored, in the target's type; a scalar has rank 0. */
  static DeferredArray stored(Object value, ScalarType to) {
    checkStore(value, to);
    DeferredArray array = DeferredArray.from(value);
    return array != null
        ? array.as(to)
        : new DeferredArray(TracedArrays.termOf(value, to), new long[0]);
  }

  public static void checkStore(Object value, ScalarType to) {
    DeferredArray array = DeferredArray.from(value);
    ScalarType from = array != null ? array.type() : Scalars.typeOf(ActiveScalar.plain(value));
    if (from == null) {
      throw ValueKinds.cannotStore(ValueKinds.of(value), to);
    }
    Conversions.checkStore(from, to);
  }

  /** {@code target op= value} in place; the target may have rank 0. */
  @TruffleBoundary
  public static void update(Fusion fusion, ArrayValue target, Op op, Object value) {
    NdArray data = target.data();
    Object operand = value;
    if (target.accumulation() != null) {
      checkStore(Scalars.withDefaultType(value), data.type());
      operand = ActiveScalars.convert(fusion, Scalars.withDefaultType(value), data.type());
      if (operand instanceof DeferredArray array && data.rank() > 0) {
        Shapes.checkAssignable(array.shape(), data.shape());
      }
    }
    assign(fusion, data, Operators.apply(fusion, op, List.of(ArrayValue.orElement(data), operand)));
  }
}
