package dev.heddle.language.scalar;

import dev.heddle.language.diagnostic.HeddleError;

/**
 * An operation for fixed types. Operands arrive already converted to {@code first}, {@code second}
 * and {@code third}; those past the arity are ignored.
 *
 * <p>{@link #apply} never throws, so that it folds into Graal's compiled code. Callers ask {@link
 * #fails} first, as the kernel IR does with a check.
 */
public record Operation(
    Op op, ScalarType first, ScalarType second, ScalarType third, ScalarType result) {
  /** The operation on operands that all have one type. */
  public static Operation of(Op op, ScalarType type) {
    return new Operation(op, type, type, type, op.isComparison() ? ScalarType.BOOL : type);
  }

  public static Operation convert(ScalarType from, ScalarType to) {
    return new Operation(Op.CONVERT, from, from, from, to);
  }

  public static Operation select(ScalarType type) {
    return new Operation(Op.WHERE, ScalarType.BOOL, type, type, type);
  }

  public static Operation bitcast(ScalarType from, ScalarType to) {
    if (from.bytes() != to.bytes() || from == ScalarType.BOOL || to == ScalarType.BOOL) {
      throw HeddleError.type(
          "`bitcast` needs number types of one size, not " + from + " and " + to);
    }
    return new Operation(Op.BITCAST, from, from, from, to);
  }

  public ScalarType operand(int index) {
    return index == 0 ? first : index == 1 ? second : third;
  }

  /** Whether it is computed as {@link #widened}, and the result rounded. */
  public boolean isOnHalves() {
    return first.isHalf() && op != Op.CONVERT && op != Op.BITCAST;
  }

  public Operation widened() {
    return new Operation(
        op, first.computedIn(), second.computedIn(), third.computedIn(), result.computedIn());
  }

  /** An operand for {@link #widened}. */
  public long widen(int index, long bits) {
    return Conversions.convert(operand(index), operand(index).computedIn(), bits);
  }

  /** The result, from that of {@link #widened}. */
  public long narrow(long bits) {
    return Conversions.convert(result.computedIn(), result, bits);
  }

  /** Whether an operand above its type's range can stand as the greatest value of that type. */
  public boolean saturatesAbove(int index) {
    return op == Op.MIN || (op == Op.CLAMP && index != 1);
  }

  /** Likewise for one below the range. */
  public boolean saturatesBelow(int index) {
    return op == Op.MAX || (op == Op.CLAMP && index != 2);
  }

  /** The value of a literal operand, which need not fit if it cannot be the result. */
  public long bitsOf(int index, Literal literal) {
    ScalarType type = operand(index);
    if (literal instanceof Literal.Whole whole && type.isInteger() && !whole.fits(type)) {
      boolean isAbove = whole.value().signum() > 0;
      if (isAbove ? saturatesAbove(index) : saturatesBelow(index)) {
        return isAbove ? type.max() : type.min();
      }
    }
    return literal.bitsAs(type);
  }

  /** Whether some value of the second operand is an error. */
  public boolean canFail() {
    return op == Op.POWER
        ? first.isSigned()
        : (op == Op.FLOOR_DIV || op == Op.MOD) && first.isInteger();
  }

  public boolean fails(long secondOperand) {
    return canFail() && (op == Op.POWER ? secondOperand < 0 : secondOperand == 0);
  }

  public HeddleError failure(long secondOperand) {
    if (op == Op.POWER) {
      return HeddleError.value("an integer cannot be raised to the negative power " + secondOperand)
          .withHint("convert the base to a float first");
    }
    return HeddleError.value("integer `" + op.spelling() + "` by zero");
  }

  public long apply(long a, long b, long c) {
    return switch (op) {
      case CONVERT -> Conversions.convert(first, result, a);
      case BITCAST -> result.wrap(a);
      case WHERE -> a != 0 ? b : c;
      default ->
          isOnHalves()
              ? narrow(FloatOps.apply(widened(), widen(0, a), widen(1, b), widen(2, c)))
              : first.isFloat() ? FloatOps.apply(this, a, b, c) : IntegerOps.apply(this, a, b, c);
    };
  }
}
