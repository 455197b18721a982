package dev.heddle.language.scalar;

import java.util.Locale;

/** The eleven scalar types. Graal compiles this class into guest code, so keep it simple. */
public enum ScalarType implements OperandType {
  BOOL(1, 'b'),
  I8(1, 'i'),
  I16(2, 'i'),
  I32(4, 'i'),
  I64(8, 'i'),
  U8(1, 'u'),
  U16(2, 'u'),
  U32(4, 'u'),
  U64(8, 'u'),
  F32(4, 'f'),
  F64(8, 'f');

  private final int bytes;
  private final char family;

  ScalarType(int bytes, char family) {
    this.bytes = bytes;
    this.family = family;
  }

  public static ScalarType signed(int bytes) {
    return bytes == 1 ? I8 : bytes == 2 ? I16 : bytes == 4 ? I32 : I64;
  }

  public String doc() {
    return switch (family) {
      case 'b' -> "`true` or `false`. `bool(x)` is `x != 0`.";
      case 'f' -> "An IEEE 754 float of " + bits() + " bits.";
      default -> "An integer from " + min() + " to " + Long.toUnsignedString(max()) + ".";
    };
  }

  public int bytes() {
    return bytes;
  }

  public int bits() {
    return 8 * bytes;
  }

  @Override
  public boolean isFloat() {
    return family == 'f';
  }

  public boolean isSigned() {
    return family == 'i';
  }

  public boolean isUnsigned() {
    return family == 'u';
  }

  public boolean isInteger() {
    return isSigned() || isUnsigned();
  }

  /** The least value of an integer type. */
  public long min() {
    return isSigned() ? -1L << (bits() - 1) : 0;
  }

  /** The greatest value of an integer type. */
  public long max() {
    return isSigned() ? ~min() : -1L >>> (64 - bits());
  }

  /** Keeps the low bits of an integer that this type holds. */
  public long wrap(long value) {
    int spare = 64 - bits();
    return isSigned() ? value << spare >> spare : value << spare >>> spare;
  }

  /** The value of a float of this type; exact for both. */
  public double decode(long bits) {
    return this == F32 ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
  }

  /** Rounds to this float type. */
  public long encode(double value) {
    return this == F32 ? encodeFloat((float) value) : Double.doubleToRawLongBits(value);
  }

  public static long encodeFloat(float value) {
    return Float.floatToRawIntBits(value) & 0xffffffffL;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
