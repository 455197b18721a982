package dev.heddle.nodes.library.array;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.OperandType;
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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** An operation on each element of arrays, resolved for the types of its operands. */
public final class ArrayPlan {
  /** A longer expression is computed in parts, which keeps each kernel quick to compile. */
  private static final int LARGEST_FUSED = 256;

  /** Under a derivative, which repeats parts of an expression for each of its arrays. */
  private static final int LARGEST_TRACED = 64;

  private final Fusion fusion;
  private final Operation operation;
  private final @Nullable Boolean decided;

  /** For each operand: the type of an array's elements or of a scalar, or else the literal. */
  private final OperandType[] types;

  private final boolean[] isArray;

  /** At least one operand is an array; the others are scalars or literals. */
  ArrayPlan(Fusion fusion, Op op, Object[] operands) {
    this.fusion = fusion;
    types = new OperandType[operands.length];
    isArray = new boolean[operands.length];
    List<OperandType> adapted = new ArrayList<>();
    for (int i = 0; i < operands.length; i++) {
      ScalarType elements = elementType(operands[i]);
      isArray[i] = elements != null;
      types[i] =
          elements != null
              ? elements
              : Objects.requireNonNull(Scalars.operandType(ActiveScalar.plain(operands[i])));
      adapted.add(elements != null ? elements : besideArray(operands[i], types[i]));
    }
    operation = Typing.resolve(op, adapted);
    decided = Typing.decided(op, adapted);
  }

  /**
   * Null unless the plan would serve all operands of these types. Those past the arity are null.
   */
  @TruffleBoundary
  public static @Nullable ArrayPlan of(
      Fusion fusion, Op op, Object a, @Nullable Object b, @Nullable Object c) {
    Object[] operands = listed(a, b, c);
    boolean hasArray = false;
    for (Object operand : operands) {
      // How integers compare depends on which types hold the scalar's value.
      if (!Operators.isElementwise(operand) || (op.isComparison() && operand instanceof Long)) {
        return null;
      }
      hasArray |= elementType(operand) != null;
    }
    return hasArray ? new ArrayPlan(fusion, op, operands) : null;
  }

  private static Object[] listed(Object a, @Nullable Object b, @Nullable Object c) {
    return b == null ? new Object[] {a} : c == null ? new Object[] {a, b} : new Object[] {a, b, c};
  }

  private static @Nullable ScalarType elementType(@Nullable Object operand) {
    return operand instanceof ArrayValue array
        ? array.data().type()
        : operand instanceof DeferredArray deferred ? deferred.type() : null;
  }

  /** Beside an array, any {@code i64} or {@code f64} adapts as a literal does. */
  private static OperandType besideArray(Object scalar, OperandType type) {
    return type instanceof ScalarType wide && (wide == ScalarType.I64 || wide == ScalarType.F64)
        ? Literal.of(wide, Scalars.bits(ActiveScalar.plain(scalar), wide))
        : type;
  }

  @TruffleBoundary
  public boolean accepts(Object a, @Nullable Object b, @Nullable Object c) {
    return accepts(0, a) && (b == null || accepts(1, b)) && (c == null || accepts(2, c));
  }

  private boolean accepts(int i, Object operand) {
    return types[i].equals(
        isArray[i] ? elementType(operand) : Scalars.operandType(ActiveScalar.plain(operand)));
  }

  @TruffleBoundary
  public DeferredArray apply(Object a, @Nullable Object b, @Nullable Object c) {
    return apply(listed(a, b, c));
  }

  /** Every error is found now. */
  DeferredArray apply(Object[] operands) {
    long[] shape = null;
    for (int i = 0; i < operands.length; i++) {
      DeferredArray array = DeferredArray.from(operands[i]);
      if (array != null) {
        operands[i] = array;
        shape =
            shape == null
                ? array.shape()
                : array.hasShape(shape) ? shape : broadcast(shape, array.shape());
      }
    }
    Objects.requireNonNull(shape);
    if (decided != null) {
      return Constructors.full(shape, decided);
    }
    Term.Apply term = term(operands);
    if (term.size() > (fusion.traced().isOn() ? LARGEST_TRACED : LARGEST_FUSED)) {
      Arrays.setAll(operands, i -> fusion.force(operands[i]));
      term = term(operands);
    }
    if (operation.canFail() && Shapes.size(shape) > 0) {
      checkSecond(term.operands().getLast(), DeferredArray.from(operands[operands.length - 1]));
    }
    return new DeferredArray(term, shape);
  }

  private static long[] broadcast(long[] a, long[] b) {
    long[] shape = Shapes.broadcast(a, b);
    Shapes.checkedSize(shape);
    return shape;
  }

  private Term.Apply term(Object[] operands) {
    Term[] terms = new Term[operands.length];
    for (int i = 0; i < terms.length; i++) {
      ScalarType to = operation.operand(i);
      DeferredArray array = DeferredArray.from(operands[i]);
      if (array != null) {
        terms[i] = array.term().as(to);
      } else if (operands[i] instanceof ActiveScalar) {
        terms[i] = TracedArrays.termOf(operands[i], to);
      } else {
        long bits =
            besideArray(operands[i], types[i]) instanceof Literal literal
                ? operation.bitsOf(i, literal)
                : Scalars.convert(operands[i], to);
        terms[i] = new Term.Scalar(to, bits, operands[i] instanceof Literal);
      }
    }
    return new Term.Apply(operation, Arrays.asList(terms));
  }

  /**
   * Looks at the divisors or exponents in a pass of their own, so that nothing is half written when
   * one is wrong.
   */
  private void checkSecond(Term second, @Nullable DeferredArray array) {
    if (array != null) {
      Term fails =
          Term.apply(
              operation.op() == Op.POWER ? Op.LT : Op.EQ,
              second,
              new Term.Scalar(second.type(), 0, true));
      OptionalLong wrong = Elementwise.firstWhere(fusion, array.with(fails), second);
      if (wrong.isPresent()) {
        throw operation.failure(wrong.getAsLong());
      }
    } else if (second instanceof Term.Scalar scalar && operation.fails(scalar.bits())) {
      throw operation.failure(scalar.bits());
    }
  }
}
