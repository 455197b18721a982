package dev.heddle.language.derivative;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;

/**
 * The derivative of each scalar operation: one rule for both modes, for kernels and for arrays.
 * Every product is {@link Op#STRONG_MUL}, so that what has no effect adds nothing, not even a NaN.
 */
public final class Partials<T> {
  private final Algebra<T> algebra;

  public Partials(Algebra<T> algebra) {
    this.algebra = algebra;
  }

  /** Whether the result has a derivative with respect to this operand that is not always 0. */
  public static boolean passes(Operation operation, int operand) {
    return operation.result().isFloat()
        && operation.operand(operand).isFloat()
        && switch (operation.op()) {
          case SIGN, FLOOR, CEIL, TRUNC, ROUND, FLOOR_DIV, BITCAST -> false;
          case COPYSIGN -> operand == 0;
          case WITH_SLOPE -> operand == 1;
          default -> true;
        };
  }

  /** The error for an operation that would lose a derivative. */
  public static HeddleError noDerivative(String operation) {
    return HeddleError.rule(
            operation
                + " has no derivative, and is given a value that depends on what is being differentiated")
        .withHint(
            "put `stop_gradient(...)` around a value that is to count as constant, or supply a rule with `with_gradient`");
  }

  public static HeddleError capturedByRule() {
    return HeddleError.rule(
            "a function with a rule of its own uses a value that is being differentiated, and is not one of its arguments")
        .withHint("pass that value as an argument, so that the rule can give its derivative");
  }

  /** The weight of the result, passed on to one operand. */
  public T pullBack(Operation operation, List<T> operands, T result, int operand, T weight) {
    return convert(
        scaled(operation, operands, result, operand, weight), operation.operand(operand));
  }

  /** The tangent of one operand, passed on to the result. */
  public T pushForward(Operation operation, List<T> operands, T result, int operand, T tangent) {
    return scaled(operation, operands, result, operand, convert(tangent, operation.result()));
  }

  private T scaled(Operation operation, List<T> operands, T result, int k, T w) {
    T x = operands.getFirst();
    T y = operands.get(Math.min(1, operands.size() - 1));
    return switch (operation.op()) {
      case ADD, CONVERT, WITH_SLOPE -> w;
      case SUB -> k == 0 ? w : of(Op.NEG, w);
      case NEG -> of(Op.NEG, w);
      case MUL, STRONG_MUL, FMA -> k == 2 ? w : times(w, operands.get(1 - k));
      case DIV ->
          k == 1
              ? of(Op.NEG, times(w, of(Op.DIV, result, y)))
              : isPlainFactor(y) ? of(Op.DIV, w, y) : times(w, inverse(y));
      case MOD -> k == 0 ? w : of(Op.NEG, times(w, of(Op.FLOOR_DIV, x, y)));
      case WHERE -> k == 1 ? where(x, w, number(w, 0)) : where(x, number(w, 0), w);
      case MIN, MAX -> share(operation.op(), operands.get(k), operands.get(1 - k), w);
      case CLAMP -> clamped(operands, k, w);
      case POWER -> times(w, powerSlope(operation, x, y));
      case POW ->
          times(
              w,
              k == 0
                  ? times(y, of(Op.POW, x, of(Op.SUB, y, number(y, 1))))
                  : times(result, of(Op.LOG, x)));
      case COPYSIGN -> times(w, of(Op.MUL, of(Op.SIGN, x), of(Op.COPYSIGN, number(y, 1), y)));
      case HYPOT -> times(w, times(operands.get(k), inverse(result)));
      case ATAN2 -> {
        T length = of(Op.HYPOT, x, y);
        yield times(w, of(Op.DIV, of(Op.DIV, k == 0 ? y : of(Op.NEG, x), length), length));
      }
      default -> times(w, slope(operation.op(), x, result));
    };
  }

  private T slope(Op op, T x, T result) {
    return switch (op) {
      case ABS -> of(Op.SIGN, x);
      case SQRT -> of(Op.DIV, number(x, 0.5), result);
      case CBRT -> inverse(multiple(3, of(Op.MUL, result, result)));
      case EXP -> result;
      case EXP2 -> multiple(Math.log(2), result);
      case EXPM1 -> of(Op.EXP, x);
      case LOG -> inverse(x);
      case LOG2 -> inverse(multiple(Math.log(2), x));
      case LOG10 -> inverse(multiple(Math.log(10), x));
      case LOG1P -> inverse(onePlus(x));
      case SIN -> of(Op.COS, x);
      case COS -> of(Op.NEG, of(Op.SIN, x));
      case TAN -> onePlus(of(Op.MUL, result, result));
      case ASIN -> inverse(of(Op.SQRT, oneMinusSquare(x)));
      case ACOS -> of(Op.NEG, slope(Op.ASIN, x, result));
      case ATAN -> inverse(onePlus(of(Op.MUL, x, x)));
      case SINH -> of(Op.COSH, x);
      case COSH -> of(Op.SINH, x);
      case TANH -> oneMinusSquare(result);
      case ERF -> multiple(2 / Math.sqrt(Math.PI), of(Op.EXP, of(Op.NEG, of(Op.MUL, x, x))));
      case ERFC -> of(Op.NEG, slope(Op.ERF, x, result));
      default -> throw new IllegalArgumentException(op + " has no derivative");
    };
  }

  private T powerSlope(Operation power, T x, T n) {
    ScalarType type = power.second();
    Constant known = algebra.known(n);
    T less =
        known != null
            ? algebra.constant(type, known.bits() - 1)
            : of(Op.SUB, n, algebra.constant(type, 1));
    return times(convert(n, power.first()), algebra.apply(power, List.of(x, less)));
  }

  /** The winner of {@code min} or {@code max} takes all, and a tie splits it. */
  private T share(Op op, T own, T other, T w) {
    return where(
        of(op == Op.MIN ? Op.LT : Op.GT, own, other),
        w,
        where(of(Op.EQ, own, other), multiple(0.5, w), number(w, 0)));
  }

  private T clamped(List<T> operands, int k, T w) {
    T raised = of(Op.MAX, operands.get(0), operands.get(1));
    return k == 2
        ? share(Op.MIN, operands.get(2), raised, w)
        : share(
            Op.MAX,
            operands.get(k),
            operands.get(1 - k),
            share(Op.MIN, raised, operands.get(2), w));
  }

  private T times(T a, T b) {
    return of(isPlainFactor(a) || isPlainFactor(b) ? Op.MUL : Op.STRONG_MUL, a, b);
  }

  private boolean isPlainFactor(T value) {
    Constant known = algebra.known(value);
    double number = known == null ? 0 : known.type().decode(known.bits());
    return number != 0 && Double.isFinite(number);
  }

  private T multiple(double factor, T x) {
    return of(Op.MUL, number(x, factor), x);
  }

  private T inverse(T x) {
    return of(Op.DIV, number(x, 1), x);
  }

  private T onePlus(T x) {
    return of(Op.ADD, number(x, 1), x);
  }

  /** As a product, which keeps its digits near 1. */
  private T oneMinusSquare(T x) {
    return of(Op.MUL, of(Op.SUB, number(x, 1), x), onePlus(x));
  }

  private T number(T like, double value) {
    return algebra.constant(algebra.type(like), algebra.type(like).encode(value));
  }

  private T convert(T value, ScalarType to) {
    ScalarType from = algebra.type(value);
    Constant known = algebra.known(value);
    return from == to
        ? value
        : known != null
            ? algebra.constant(to, Conversions.convert(from, to, known.bits()))
            : algebra.apply(Operation.convert(from, to), List.of(value));
  }

  private T where(T condition, T a, T b) {
    return algebra.apply(Operation.select(algebra.type(a)), List.of(condition, a, b));
  }

  private T of(Op op, T x) {
    return algebra.apply(Operation.of(op, algebra.type(x)), List.of(x));
  }

  private T of(Op op, T a, T b) {
    return algebra.apply(Operation.of(op, algebra.type(a)), List.of(a, b));
  }
}
