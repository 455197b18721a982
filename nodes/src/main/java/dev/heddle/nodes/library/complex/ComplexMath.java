package dev.heddle.nodes.library.complex;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.complex.ComplexFormulas.Pair;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.Scalars;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Operators and scalar functions of which an operand is complex, with their type rules. */
public final class ComplexMath<T> {
  private final Reals<T> reals;

  public ComplexMath(Reals<T> reals) {
    this.reals = reals;
  }

  /** The real part; a value that is not complex is its own. */
  public T real(T value) {
    List<T> parts = reals.parts(value);
    return parts == null ? value : parts.getFirst();
  }

  /** The imaginary part, as a value to store: a plain 0 for one that is not complex. */
  public T imagOrZero(T value) {
    List<T> parts = reals.parts(value);
    return parts == null ? reals.of(0L) : parts.getLast();
  }

  /** Null unless all operands are numbers or arrays, and one is complex. */
  public @Nullable T apply(Op op, List<T> operands) {
    List<T> numbers = op == Op.WHERE ? operands.subList(1, 3) : operands;
    if (numbers.stream().allMatch(each -> reals.parts(each) == null)
        || operands.stream().anyMatch(each -> reals.type(real(each)) == null)) {
      return null;
    }
    ScalarType type = partType(op.spelling(), numbers);
    ComplexFormulas<T> math = new ComplexFormulas<>(reals, type);
    Pair<T> a = pair(numbers.getFirst(), type);
    Pair<T> b = pair(numbers.getLast(), type);
    T result =
        switch (op) {
          case ADD, SUB ->
              join(
                  new Pair<>(
                      math.apply(op, a.real(), b.real()), math.apply(op, a.imag(), b.imag())));
          case NEG -> join(new Pair<>(math.apply(op, a.real()), math.apply(op, a.imag())));
          case MUL -> join(math.multiply(a, b));
          case DIV -> join(math.divide(a, b));
          case POWER, POW -> power(math, a, b, operands.getLast());
          case EQ -> math.equal(a, b);
          case NE -> math.apply(Op.INVERT, math.equal(a, b));
          case ABS -> math.apply(Op.HYPOT, a.real(), a.imag());
          case ISNAN, ISINF, ISFINITE ->
              math.apply(
                  op == Op.ISFINITE ? Op.AND : Op.OR,
                  math.apply(op, a.real()),
                  math.apply(op, a.imag()));
          case WHERE -> join(math.where(operands.getFirst(), a, b));
          case SQRT -> join(math.withSlope(op, a, math.sqrt(a)));
          case EXP -> join(math.withSlope(op, a, math.exp(a)));
          case LOG -> join(math.withSlope(op, a, math.log(a)));
          case SIN -> join(math.withSlope(op, a, math.sin(a)));
          case COS -> join(math.withSlope(op, a, math.cos(a)));
          default ->
              throw misfit(op.spelling(), operands)
                  .withHint(
                      op.isComparison() || op == Op.MIN || op == Op.MAX
                          ? "complex numbers have no order; compare `abs(z)` or `real(z)`"
                          : null);
        };
    return literalIf(operands, result);
  }

  private T power(ComplexFormulas<T> math, Pair<T> base, Pair<T> exponent, T written) {
    OperandType type = reals.type(written);
    if (type == null || type.isFloat() || reals.isArray(written)) {
      return reals.callPrelude("any_power", List.of(join(base), join(exponent)));
    }
    Object known = reals.known(written);
    // A square stays fused.
    return known != null && Scalars.withDefaultType(known).equals(2L)
        ? join(math.multiply(base, base))
        : reals.callPrelude("whole_power", List.of(join(base), written));
  }

  /** What literals give is a literal. */
  T literalIf(List<T> operands, T result) {
    if (!operands.stream().allMatch(each -> reals.type(real(each)) instanceof Literal)) {
      return result;
    }
    List<T> parts = reals.parts(result);
    return parts == null
        ? literal(result)
        : reals.pair(literal(parts.getFirst()), literal(parts.getLast()));
  }

  private T literal(T value) {
    return reals.known(value) instanceof Double number ? reals.of(new Literal.Real(number)) : value;
  }

  HeddleError misfit(String spelling, List<T> operands) {
    return Typing.misfit(spelling, operands.stream().map(reals::describe).toList());
  }

  /** By the rules for real operands, but that halves count as {@code f32}. */
  ScalarType partType(String spelling, List<T> operands) {
    boolean hasArray = operands.stream().anyMatch(each -> reals.isArray(real(each)));
    List<OperandType> types = new ArrayList<>(List.of(new Literal.Real(0)));
    for (T operand : operands) {
      OperandType type = reals.type(real(operand));
      if (type == null || type == ScalarType.BOOL) {
        throw misfit(spelling, operands);
      }
      if (type != ScalarType.F64 || !hasArray || reals.isArray(real(operand))) {
        types.add(type);
      }
    }
    return Typing.common(types).computedIn();
  }

  /** Its parts in a float type. */
  Pair<T> pair(T value, ScalarType type) {
    List<T> parts = reals.parts(value);
    T real = reals.convert(real(value), type);
    return new Pair<>(
        real,
        parts != null
            ? reals.convert(parts.getLast(), type)
            : shapedLike(reals.of(Scalars.box(type, 0)), real));
  }

  /** The value, broadcast with another of its type. */
  T shapedLike(T value, T other) {
    return reals.isArray(other)
        ? reals.apply(Op.WHERE, List.of(reals.of(true), value, other))
        : value;
  }

  T join(Pair<T> parts) {
    return reals.pair(parts.real(), parts.imag());
  }

  /** What calling a complex type does. */
  public T convert(T value, ComplexType to) {
    if (reals.type(real(value)) == null) {
      throw HeddleError.type("cannot convert " + reals.describe(value) + " to " + to);
    }
    return join(pair(value, to.part()));
  }
}
