package dev.heddle.language.range;

import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.function.LongBinaryOperator;

/**
 * The integers from {@code low} to {@code high}. A {@code u64} that may pass 2^63 is {@link #ANY}.
 */
record Interval(long low, long high) {
  static final Interval ANY = new Interval(Long.MIN_VALUE, Long.MAX_VALUE);

  static Interval of(long value) {
    return new Interval(value, value);
  }

  static Interval of(ScalarType type) {
    return type == ScalarType.BOOL
        ? new Interval(0, 1)
        : type == ScalarType.U64 || type.isFloat() ? ANY : new Interval(type.min(), type.max());
  }

  boolean isEmpty() {
    return low > high;
  }

  boolean isWithin(Interval other) {
    return low >= other.low && high <= other.high;
  }

  Interval hull(Interval other) {
    return new Interval(Math.min(low, other.low), Math.max(high, other.high));
  }

  Interval meet(Interval other) {
    return new Interval(Math.max(low, other.low), Math.min(high, other.high));
  }

  /** Throws {@link ArithmeticException} rather than wrap. */
  Interval plus(Interval other, long factor) {
    return corners(other.corners(of(factor), Math::multiplyExact), Math::addExact);
  }

  /** What is left of it once a value that may have wrapped is stored as {@code type}. */
  Interval as(ScalarType type) {
    return isWithin(of(type)) && (type != ScalarType.U64 || low >= 0) ? this : of(type);
  }

  /** The result of an operation on integers, whose first operand this is. */
  Interval apply(Operation operation, Interval b) {
    boolean known =
        (operation.first() != ScalarType.U64 || low >= 0)
            && (operation.operand(1) != ScalarType.U64 || b.low >= 0);
    try {
      return (known ? exactly(operation.op(), b) : ANY).as(operation.result());
    } catch (ArithmeticException e) {
      return of(operation.result());
    }
  }

  private Interval exactly(Op op, Interval b) {
    return switch (op) {
      case CONVERT -> this;
      case ADD -> corners(b, Math::addExact);
      case SUB -> corners(b, Math::subtractExact);
      case MUL -> corners(b, Math::multiplyExact);
      case MIN -> corners(b, Math::min);
      case MAX -> corners(b, Math::max);
      case NEG -> of(0).corners(this, Math::subtractExact);
      case ABS -> new Interval(0, Math.max(Math.absExact(low), Math.absExact(high)));
      case FLOOR_DIV -> b.low > 0 ? corners(b, Math::floorDiv) : ANY;
      case MOD -> b.low > 0 ? new Interval(0, b.high - 1) : ANY;
      case AND ->
          low >= 0 || b.low >= 0
              ? new Interval(
                  0,
                  Math.min(low >= 0 ? high : Long.MAX_VALUE, b.low >= 0 ? b.high : Long.MAX_VALUE))
              : ANY;
      case SHR ->
          b.low >= 0 && b.high < Long.SIZE ? corners(b, (value, count) -> value >> count) : ANY;
      default -> ANY;
    };
  }

  /** For a function that is monotonic in each operand. */
  private Interval corners(Interval b, LongBinaryOperator f) {
    return of(f.applyAsLong(low, b.low))
        .hull(of(f.applyAsLong(low, b.high)))
        .hull(of(f.applyAsLong(high, b.low)))
        .hull(of(f.applyAsLong(high, b.high)));
  }

  /** Its part that stands in this relation to some value of {@code b}; it may be empty. */
  Interval where(Op comparison, Interval b) {
    Interval none = new Interval(1, 0);
    return switch (comparison) {
      case LT -> b.high == Long.MIN_VALUE ? none : meet(new Interval(Long.MIN_VALUE, b.high - 1));
      case LE -> meet(new Interval(Long.MIN_VALUE, b.high));
      case GT -> b.low == Long.MAX_VALUE ? none : meet(new Interval(b.low + 1, Long.MAX_VALUE));
      case GE -> meet(new Interval(b.low, Long.MAX_VALUE));
      case EQ -> meet(b);
      default ->
          b.low != b.high
              ? this
              : b.low == low ? where(Op.GT, b) : b.low == high ? where(Op.LT, b) : this;
    };
  }

  /** The comparison of integers that holds exactly when the given one does not. */
  static Op opposite(Op comparison) {
    return switch (comparison) {
      case LT -> Op.GE;
      case LE -> Op.GT;
      case GT -> Op.LE;
      case GE -> Op.LT;
      case EQ -> Op.NE;
      default -> Op.EQ;
    };
  }
}
