package dev.heddle.language.scalar;

import dev.heddle.language.diagnostic.HeddleError;

/** Conversions between scalar types, and which of them happen without being written. */
public final class Conversions {
  private Conversions() {}

  /** Never fails: integers wrap, and floats truncate and saturate. */
  public static long convert(ScalarType from, ScalarType to, long bits) {
    if (from == to) {
      return bits;
    }
    if (from.isFloat()) {
      return fromFloat(from.decode(bits), to);
    }
    if (to == ScalarType.BOOL) {
      return bits != 0 ? 1 : 0;
    }
    if (to.isInteger()) {
      return to.wrap(bits);
    }
    if (from == ScalarType.U64 && bits < 0) {
      // The lowest bit survives the halving, so that the result is rounded only once.
      long half = (bits >>> 1) | (bits & 1);
      return to.encode(2 * to.format().roundInteger(half));
    }
    return to.encode(to.format().roundInteger(bits));
  }

  private static long fromFloat(double value, ScalarType to) {
    if (to.isFloat()) {
      return to.encode(value);
    }
    if (to == ScalarType.BOOL) {
      return value != 0 ? 1 : 0;
    }
    if (to == ScalarType.U64) {
      return value >= 0x1p63 ? (long) (value - 0x1p63) | Long.MIN_VALUE : Math.max(0, (long) value);
    }
    return Math.max(to.min(), Math.min(to.max(), (long) value));
  }

  /** Whether a store, or a parameter with a scalar type, converts by itself. */
  public static boolean isImplicit(ScalarType from, ScalarType to) {
    return from == to
        || (to.isFloat() ? from != ScalarType.BOOL : to.isInteger() && from.isInteger());
  }

  /** Refuses a store that needs a written conversion. */
  public static void checkStore(ScalarType from, ScalarType to) {
    if (!isImplicit(from, to)) {
      throw HeddleError.type("cannot store " + from + " in an array of " + to)
          .withHint("write the conversion: `" + to + "(...)`");
    }
  }
}
