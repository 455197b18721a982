package dev.heddle.language.scalar;

/**
 * Evaluates operations on floats. A narrower one is computed in {@code f64} and rounded: with more
 * than twice the digits, that is exact for {@code + - * /} and the square root.
 */
final class FloatOps {
  private FloatOps() {}

  static long apply(Operation operation, long first, long second, long third) {
    ScalarType type = operation.first();
    double a = type.decode(first);
    double b = type.decode(second);
    if (operation.result() == ScalarType.BOOL) {
      return test(operation.op(), a, b) ? 1 : 0;
    }
    long signBit = 1L << (type.bits() - 1);
    return switch (operation.op()) {
      case NEG -> first ^ signBit;
      case ABS -> first & ~signBit;
      case COPYSIGN -> (first & ~signBit) | (second & signBit);
      case POWER -> type.encode(power(type.format(), a, second, operation.second().isSigned()));
      default -> type.encode(compute(operation.op(), type.format(), a, b, type.decode(third)));
    };
  }

  private static boolean test(Op op, double a, double b) {
    return switch (op) {
      case EQ -> a == b;
      case NE -> a != b;
      case LT -> a < b;
      case LE -> a <= b;
      case GT -> a > b;
      case GE -> a >= b;
      case ISNAN -> Double.isNaN(a);
      case ISINF -> Double.isInfinite(a);
      default -> Double.isFinite(a);
    };
  }

  private static double compute(Op op, FloatFormat format, double a, double b, double c) {
    return switch (op) {
      case ADD -> a + b;
      case SUB -> a - b;
      case MUL -> a * b;
      case STRONG_MUL -> a == 0 || b == 0 ? 0 : a * b;
      case WITH_SLOPE -> a;
      case DIV -> a / b;
      case FLOOR_DIV -> floorDivide(format, a, b);
      case MOD -> modulo(a, b);
      case SIGN -> a == 0 ? 0 : Math.signum(a);
      case MIN -> Math.min(a, b);
      case MAX -> Math.max(a, b);
      case CLAMP -> Math.min(Math.max(a, b), c);
      case FLOOR -> Math.floor(a);
      case CEIL -> Math.ceil(a);
      case TRUNC -> a < 0 ? Math.ceil(a) : Math.floor(a);
      case ROUND -> Math.rint(a);
      case SQRT -> Math.sqrt(a);
      case FMA -> format.fma(a, b, c);
      default -> throw new IllegalStateException("not a primitive float operation");
    };
  }

  private static double modulo(double a, double b) {
    double rest = a % b;
    return rest == 0 ? Math.copySign(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
  }

  /** Goes through the exact remainder, since {@code floor(a / b)} is one too many for 1 // 0.1. */
  private static double floorDivide(FloatFormat format, double a, double b) {
    if (b == 0) {
      return a / b;
    }
    double rest = a % b;
    double quotient = format.round(format.round(a - rest) / b);
    if (rest != 0 && (rest < 0) != (b < 0)) {
      quotient = format.round(quotient - 1);
    }
    if (quotient == 0) {
      return Math.copySign(0, a / b);
    }
    double whole = Math.floor(quotient);
    return format.round(quotient - whole) > 0.5 ? whole + 1 : whole;
  }

  private static double power(FloatFormat format, double base, long exponent, boolean signed) {
    boolean reciprocal = signed && exponent < 0;
    double result = 1;
    double square = base;
    for (long rest = reciprocal ? -exponent : exponent; rest != 0; rest >>>= 1) {
      if ((rest & 1) != 0) {
        result = format.round(result * square);
      }
      square = format.round(square * square);
    }
    return reciprocal ? 1 / result : result;
  }
}
