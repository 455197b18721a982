package dev.heddle.language.scalar;

/**
 * How a float type holds its numbers, and all that Java must do differently for each. A {@code
 * double} holds every value of every format exactly.
 */
public enum FloatFormat {
  BINARY16(11, 15),
  BFLOAT16(8, 127),
  BINARY32(24, 127),
  BINARY64(53, 1023);

  private final int precision;
  private final int maxExponent;

  FloatFormat(int precision, int maxExponent) {
    this.precision = precision;
    this.maxExponent = maxExponent;
  }

  /** The significand's bits, with the one that is not stored. */
  public int precision() {
    return precision;
  }

  /** The greatest finite value. */
  public double max() {
    return Math.scalb(2 - Math.scalb(1.0, 1 - precision), maxExponent);
  }

  /** Whether it has every value of {@code other}. */
  public boolean holds(FloatFormat other) {
    return precision >= other.precision && maxExponent >= other.maxExponent;
  }

  double decode(long bits) {
    return switch (this) {
      case BINARY16 -> Float.float16ToFloat((short) bits);
      case BFLOAT16 -> Float.intBitsToFloat((int) bits << 16);
      case BINARY32 -> Float.intBitsToFloat((int) bits);
      case BINARY64 -> Double.longBitsToDouble(bits);
    };
  }

  long encode(double value) {
    return switch (this) {
      case BINARY16 -> Float.floatToFloat16(Halves.toOddFloat(value)) & 0xffff;
      case BFLOAT16 -> Halves.toBfloat(Halves.toOddFloat(value));
      case BINARY32 -> ScalarType.encodeFloat((float) value);
      case BINARY64 -> Double.doubleToRawLongBits(value);
    };
  }

  /** The nearest value of this format. */
  public double round(double value) {
    return decode(encode(value));
  }

  // These three round once, but for the `fma` of halves, which is that of `f32`. By way of a double
  // they would round twice.

  double roundInteger(long value) {
    return switch (this) {
      case BINARY16, BFLOAT16 -> round(Halves.toOddDouble(value));
      case BINARY32 -> (double) (float) value;
      case BINARY64 -> (double) value;
    };
  }

  double parse(String decimal) {
    return switch (this) {
      case BINARY16, BFLOAT16 -> round(Halves.toOddDouble(decimal));
      case BINARY32 -> Float.parseFloat(decimal);
      case BINARY64 -> Double.parseDouble(decimal);
    };
  }

  double fma(double a, double b, double c) {
    return switch (this) {
      case BINARY16, BFLOAT16, BINARY32 -> Math.fma((float) a, (float) b, (float) c);
      case BINARY64 -> Math.fma(a, b, c);
    };
  }

  /** The fewest digits that identify the value in this format, but two at least. */
  public String digits(double value) {
    return switch (this) {
      case BINARY16, BFLOAT16 -> Halves.digits(this, value);
      case BINARY32 -> Float.toString((float) value);
      case BINARY64 -> Double.toString(value);
    };
  }
}
