package dev.heddle.nodes.library.complex;

import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.Scalars;
import java.util.List;

/**
 * Complex arithmetic on parts of one float type. Nothing branches, so a part may be an array, and
 * all fuses. Branch cuts and the signs of zeros are NumPy's.
 */
final class ComplexFormulas<T> {
  /** Past these, the parts are scaled, so that their squares neither overflow nor lose digits. */
  private static final double HUGE = 0x1p100;

  private static final double TINY = 0x1p-100;

  private final Reals<T> reals;
  private final ScalarType type;

  record Pair<T>(T real, T imag) {}

  ComplexFormulas(Reals<T> reals, ScalarType type) {
    this.reals = reals;
    this.type = type;
  }

  T number(double value) {
    return reals.of(Scalars.box(type, type.encode(value)));
  }

  T apply(Op op, T a) {
    return reals.apply(op, List.of(a));
  }

  T apply(Op op, T a, T b) {
    return reals.apply(op, List.of(a, b));
  }

  private T apply(Op op, T a, double b) {
    return apply(op, a, number(b));
  }

  T where(T condition, T a, T b) {
    return reals.apply(Op.WHERE, List.of(condition, a, b));
  }

  Pair<T> where(T condition, Pair<T> a, Pair<T> b) {
    return new Pair<>(where(condition, a.real, b.real), where(condition, a.imag, b.imag));
  }

  private T times(T a, T b) {
    return apply(Op.MUL, a, b);
  }

  Pair<T> multiply(Pair<T> a, Pair<T> b) {
    return new Pair<>(
        apply(Op.SUB, times(a.real, b.real), times(a.imag, b.imag)),
        apply(Op.ADD, times(a.real, b.imag), times(a.imag, b.real)));
  }

  /** Smith's method, which squares nothing. */
  Pair<T> divide(Pair<T> a, Pair<T> b) {
    T isWide = apply(Op.GE, apply(Op.ABS, b.real), apply(Op.ABS, b.imag));
    T larger = where(isWide, b.real, b.imag);
    T smaller = where(isWide, b.imag, b.real);
    T ratio = where(apply(Op.EQ, larger, 0), number(0), apply(Op.DIV, smaller, larger));
    T divisor = apply(Op.ADD, larger, times(smaller, ratio));
    T first = where(isWide, number(1), ratio);
    T second = where(isWide, ratio, number(1));
    return new Pair<>(
        apply(Op.DIV, apply(Op.ADD, times(a.real, first), times(a.imag, second)), divisor),
        apply(Op.DIV, apply(Op.SUB, times(a.imag, first), times(a.real, second)), divisor));
  }

  T equal(Pair<T> a, Pair<T> b) {
    return apply(Op.AND, apply(Op.EQ, a.real, b.real), apply(Op.EQ, a.imag, b.imag));
  }

  /** One of three numbers, by whether the larger part is huge, tiny, or neither. */
  private T bySize(Pair<T> z, double huge, double tiny, double usual) {
    T larger = apply(Op.MAX, apply(Op.ABS, z.real), apply(Op.ABS, z.imag));
    return where(
        apply(Op.GT, larger, HUGE),
        number(huge),
        where(apply(Op.LT, larger, TINY), number(tiny), number(usual)));
  }

  Pair<T> sqrt(Pair<T> z) {
    T scale = bySize(z, 0.25, 0x1p54, 1);
    T x = times(apply(Op.ABS, z.real), scale);
    T y = apply(Op.ABS, z.imag);
    T mean = apply(Op.MUL, apply(Op.ADD, x, apply(Op.HYPOT, x, times(y, scale))), 0.5);
    T isInfinite = apply(Op.ISINF, y);
    T larger = where(isInfinite, y, times(apply(Op.SQRT, mean), bySize(z, 2, 0x1p-27, 1)));
    T smaller =
        where(
            apply(Op.OR, isInfinite, apply(Op.EQ, larger, 0)),
            y,
            apply(Op.DIV, y, apply(Op.MUL, larger, 2)));
    T isLeft = apply(Op.LT, z.real, 0);
    return new Pair<>(
        where(isLeft, smaller, larger), withSign(where(isLeft, larger, smaller), z.imag));
  }

  Pair<T> exp(Pair<T> z) {
    // The power may overflow although the parts do not.
    T isLarge = apply(Op.GT, z.real, Math.floor(Math.log(type.format().max())));
    T power = apply(Op.EXP, where(isLarge, apply(Op.MUL, z.real, 0.5), z.real));
    T again = where(isLarge, power, number(1));
    return new Pair<>(
        times(times(power, apply(Op.COS, z.imag)), again),
        where(apply(Op.EQ, z.imag, 0), z.imag, times(times(power, apply(Op.SIN, z.imag)), again)));
  }

  Pair<T> log(Pair<T> z) {
    T scale = bySize(z, 0.25, 0x1p54, 1);
    T size = apply(Op.HYPOT, times(z.real, scale), times(z.imag, scale));
    T usual = apply(Op.SUB, apply(Op.LOG, size), bySize(z, Math.log(0.25), Math.log(0x1p54), 0));
    // Near the unit circle, the size has lost the digits that count.
    T larger = apply(Op.MAX, apply(Op.ABS, z.real), apply(Op.ABS, z.imag));
    T smaller = apply(Op.MIN, apply(Op.ABS, z.real), apply(Op.ABS, z.imag));
    T excess =
        apply(
            Op.ADD,
            times(apply(Op.SUB, larger, 1), apply(Op.ADD, larger, 1)),
            times(smaller, smaller));
    T isNear = apply(Op.AND, apply(Op.GT, larger, 0.5), apply(Op.LT, larger, 2));
    return new Pair<>(
        where(isNear, apply(Op.MUL, apply(Op.LOG1P, excess), 0.5), usual),
        apply(Op.ATAN2, z.imag, z.real));
  }

  Pair<T> sin(Pair<T> z) {
    return new Pair<>(
        keepingZero(apply(Op.SIN, z.real), apply(Op.COSH, z.imag)),
        times(apply(Op.COS, z.real), apply(Op.SINH, z.imag)));
  }

  Pair<T> cos(Pair<T> z) {
    return new Pair<>(
        times(apply(Op.COS, z.real), apply(Op.COSH, z.imag)),
        apply(Op.NEG, keepingZero(apply(Op.SIN, z.real), apply(Op.SINH, z.imag))));
  }

  /**
   * The formulas above choose by signs and zeros, where their own derivatives are wrong. The
   * textbook's are right everywhere.
   */
  Pair<T> withSlope(Op op, Pair<T> z, Pair<T> value) {
    if (!reals.isDifferentiating()) {
      return value;
    }
    Pair<T> smooth =
        switch (op) {
          case EXP -> polar(apply(Op.EXP, z.real), z.imag);
          case SQRT -> smoothRoot(z);
          case LOG -> new Pair<>(apply(Op.LOG, apply(Op.HYPOT, z.real, z.imag)), value.imag);
          case SIN -> new Pair<>(times(apply(Op.SIN, z.real), apply(Op.COSH, z.imag)), value.imag);
          default ->
              new Pair<>(
                  value.real, apply(Op.NEG, times(apply(Op.SIN, z.real), apply(Op.SINH, z.imag))));
        };
    return new Pair<>(
        apply(Op.WITH_SLOPE, value.real, smooth.real),
        apply(Op.WITH_SLOPE, value.imag, smooth.imag));
  }

  /** At 0 the slope is infinite, in no one direction, so it is NaN. */
  private Pair<T> smoothRoot(Pair<T> z) {
    T size = apply(Op.HYPOT, z.real, z.imag);
    T undefined =
        apply(
            Op.ADD,
            apply(Op.STRONG_MUL, z.real, Double.NaN),
            apply(Op.STRONG_MUL, z.imag, Double.NaN));
    return where(
        apply(Op.EQ, size, 0),
        new Pair<>(undefined, undefined),
        polar(apply(Op.SQRT, size), apply(Op.MUL, apply(Op.ATAN2, z.imag, z.real), 0.5)));
  }

  private Pair<T> polar(T length, T angle) {
    return new Pair<>(times(length, apply(Op.COS, angle)), times(length, apply(Op.SIN, angle)));
  }

  /** A product that is zero if {@code a} is, also where {@code b} has overflowed. */
  private T keepingZero(T a, T b) {
    return times(a, where(apply(Op.EQ, a, 0), withSign(number(1), b), b));
  }

  /** The sign of a NaN differs between processors, so it counts as positive. */
  private T withSign(T magnitude, T sign) {
    return apply(Op.COPYSIGN, magnitude, where(apply(Op.ISNAN, sign), number(1), sign));
  }
}
