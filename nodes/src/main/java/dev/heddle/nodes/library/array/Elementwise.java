package dev.heddle.nodes.library.array;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.Term;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Operations on each element of arrays, with broadcasting. An array here may be {@link
 * DeferredArray}.
 */
public final class Elementwise {
  /** A longer expression is computed in parts, which keeps each kernel quick to compile. */
  private static final int LARGEST_FUSED = 256;

  private Elementwise() {}

  /**
   * At least one operand is an array; the others are scalars or literals. Every error is found now.
   */
  public static DeferredArray apply(Fusion fusion, Op op, List<Object> operands) {
    List<OperandType> types = new ArrayList<>();
    for (Object operand : operands) {
      types.add(besideArray(operand));
    }
    Operation operation = Typing.resolve(op, types);
    long[] shape = {};
    for (Object operand : operands) {
      DeferredArray array = DeferredArray.from(operand);
      shape = array == null ? shape : Shapes.broadcast(shape, array.shape());
    }
    Shapes.checkedSize(shape);
    Boolean decided = Typing.decided(op, types);
    if (decided != null) {
      return Constructors.full(shape, decided);
    }
    Term term = new Term.Apply(operation, terms(operation, operands, types));
    if (term.size() > LARGEST_FUSED) {
      term =
          new Term.Apply(
              operation, terms(operation, operands.stream().map(fusion::force).toList(), types));
    }
    if (operation.canFail() && Shapes.size(shape) > 0) {
      checkSecond(
          fusion,
          operation,
          ((Term.Apply) term).operands().getLast(),
          DeferredArray.from(operands.getLast()));
    }
    return new DeferredArray(term, shape);
  }

  private static List<Term> terms(
      Operation operation, List<Object> operands, List<OperandType> types) {
    List<Term> terms = new ArrayList<>();
    for (int i = 0; i < operands.size(); i++) {
      ScalarType to = operation.operand(i);
      Object operand = operands.get(i);
      DeferredArray array = DeferredArray.from(operand);
      terms.add(
          array != null
              ? array.term().as(to)
              : new Term.Scalar(
                  to,
                  types.get(i) instanceof Literal literal
                      ? literal.bitsAs(to)
                      : Scalars.convert(operand, to),
                  operand instanceof Literal));
    }
    return terms;
  }

  /**
   * Looks at the divisors or exponents in a pass of their own, so that nothing is half written when
   * one is wrong.
   */
  private static void checkSecond(
      Fusion fusion, Operation operation, Term second, @Nullable DeferredArray array) {
    if (array != null) {
      Term fails =
          Term.apply(
              operation.op() == Op.POWER ? Op.LT : Op.EQ,
              second,
              new Term.Scalar(second.type(), 0, true));
      OptionalLong wrong = firstWhere(fusion, array.with(fails), second);
      if (wrong.isPresent()) {
        throw operation.failure(wrong.getAsLong());
      }
    } else if (second instanceof Term.Scalar scalar && operation.fails(scalar.bits())) {
      throw operation.failure(scalar.bits());
    }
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

  /** Beside an array, any {@code i64} or {@code f64} adapts as a literal does. */
  private static OperandType besideArray(Object operand) {
    DeferredArray array = DeferredArray.from(operand);
    if (array != null) {
      return array.type();
    }
    OperandType type = Objects.requireNonNull(Scalars.operandType(operand));
    return type instanceof ScalarType wide && (wide == ScalarType.I64 || wide == ScalarType.F64)
        ? Literal.of(wide, Scalars.bits(operand, wide))
        : type;
  }

  /** A new contiguous array. */
  public static NdArray converted(Fusion fusion, NdArray source, ScalarType to) {
    return fusion.compute(DeferredArray.of(source).as(to)).data();
  }

  public static NdArray copy(Fusion fusion, NdArray source) {
    return converted(fusion, source, source.type());
  }

  public static Object bitcast(Object value, ScalarType to) {
    DeferredArray array = DeferredArray.from(value);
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
        : new DeferredArray(new Term.Scalar(to, Scalars.convert(value, to), false), new long[0]);
  }

  public static void checkStore(Object value, ScalarType to) {
    DeferredArray array = DeferredArray.from(value);
    ScalarType from = array != null ? array.type() : Scalars.typeOf(value);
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
      checkStore(Scalars.settle(value), data.type());
      operand = Operators.convert(Scalars.settle(value), data.type());
      if (operand instanceof DeferredArray array && data.rank() > 0) {
        Shapes.checkAssignable(array.shape(), data.shape());
      }
    }
    assign(fusion, data, Operators.apply(fusion, op, List.of(ArrayValue.orElement(data), operand)));
  }
}
