package dev.heddle.language.scalar;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;

/**
 * Rounds to the floats of 16 bits. A first rounding that makes an inexact result odd cannot land on
 * a tie of the second, so the two together round as one would.
 */
final class Halves {
  private Halves() {}

  static float toOddFloat(double value) {
    float nearest = (float) value;
    if ((double) nearest == value || Double.isNaN(value)) {
      return nearest;
    }
    int towardsZero =
        Float.floatToRawIntBits(nearest) - (Math.abs(nearest) > Math.abs(value) ? 1 : 0);
    return Float.intBitsToFloat(towardsZero | 1);
  }

  static double toOddDouble(long value) {
    boolean isExact = (value + (1L << 53)) >>> 54 == 0 || (value & 0x7ff) == 0;
    return (double) (isExact ? value : (value & ~0x7ff) | 0x800);
  }

  static double toOddDouble(String decimal) {
    double nearest = Double.parseDouble(decimal);
    if (!Double.isFinite(nearest)
        || nearest == 0
        || (Double.doubleToRawLongBits(nearest) & 1) != 0) {
      return nearest;
    }
    int side = new BigDecimal(decimal).compareTo(new BigDecimal(nearest));
    return side == 0 ? nearest : side > 0 ? Math.nextUp(nearest) : Math.nextDown(nearest);
  }

  static long toBfloat(float value) {
    int bits = Float.floatToRawIntBits(value);
    return Float.isNaN(value) ? bits >>> 16 | 0x40 : (bits + 0x7fff + (bits >>> 16 & 1)) >>> 16;
  }

  static String digits(FloatFormat format, double value) {
    if (value == 0 || !Double.isFinite(value)) {
      return Double.toString(value);
    }
    for (int count = 1; ; count++) {
      // Above a power of two there is more room than below, so the nearest may not be the one.
      for (RoundingMode mode : List.of(RoundingMode.HALF_EVEN, RoundingMode.UP)) {
        BigDecimal digits = new BigDecimal(value).round(new MathContext(count, mode));
        if (format.parse(digits.toString()) == value) {
          return Double.toString(digits.doubleValue());
        }
      }
    }
  }
}
