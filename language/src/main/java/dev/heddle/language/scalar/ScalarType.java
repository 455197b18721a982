package dev.heddle.language.scalar;

import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The table of scalar types. Other code derives what it can from these columns, and else switches
 * over the types or their {@link FloatFormat}s with no default, so that the compiler lists what a
 * new one needs. Graal compiles this class into guest code, so keep it simple.
 */
public enum ScalarType implements OperandType {
  BOOL(1, Family.BOOLEAN),
  I8(1, Family.SIGNED),
  I16(2, Family.SIGNED),
  I32(4, Family.SIGNED),
  I64(8, Family.SIGNED),
  U8(1, Family.UNSIGNED),
  U16(2, Family.UNSIGNED),
  U32(4, Family.UNSIGNED),
  U64(8, Family.UNSIGNED),
  F32(4, FloatFormat.BINARY32),
  F64(8, FloatFormat.BINARY64),
  F16(2, FloatFormat.BINARY16),
  BF16(2, FloatFormat.BFLOAT16);

  private enum Family {
    BOOLEAN,
    SIGNED,
    UNSIGNED,
    FLOAT
  }

  private final int bytes;
  private final Family family;
  private final @Nullable FloatFormat format;

  ScalarType(int bytes, Family family) {
    this.bytes = bytes;
    this.family = family;
    format = null;
  }

  ScalarType(int bytes, FloatFormat format) {
    this.bytes = bytes;
    family = Family.FLOAT;
    this.format = format;
  }

  public static ScalarType signed(int bytes) {
    return find(Family.SIGNED, bytes);
  }

  public static ScalarType unsigned(int bytes) {
    return find(Family.UNSIGNED, bytes);
  }

  private static ScalarType find(Family family, int bytes) {
    for (ScalarType type : values()) {
      if (type.family == family && type.bytes == bytes) {
        return type;
      }
    }
    throw new IllegalArgumentException("no integer type takes " + bytes + " bytes");
  }

  public String doc() {
    return switch (this) {
      case BOOL -> "`true` or `false`. `bool(x)` is `x != 0`.";
      case I8, I16, I32, I64, U8, U16, U32, U64 ->
          "An integer from " + min() + " to " + Long.toUnsignedString(max()) + ".";
      case F16, F32, F64 -> "An IEEE 754 float of " + bits() + " bits.";
      case BF16 -> "The upper 16 bits of an `f32`: its range, with 8 bits of precision.";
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
    return family == Family.FLOAT;
  }

  /** Whether it is a float of 16 bits. */
  public boolean isHalf() {
    return isFloat() && bytes == 2;
  }

  /** The type in which its operations and sums are computed, before they are rounded to it. */
  public ScalarType computedIn() {
    return isHalf() ? F32 : this;
  }

  public boolean isSigned() {
    return family == Family.SIGNED;
  }

  public boolean isUnsigned() {
    return family == Family.UNSIGNED;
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

  /** Only a float type has one. */
  public FloatFormat format() {
    return Objects.requireNonNull(format);
  }

  /** The exact value of a float of this type. */
  public double decode(long bits) {
    return format().decode(bits);
  }

  /** Rounds to this float type. */
  public long encode(double value) {
    return format().encode(value);
  }

  public static long encodeFloat(float value) {
    return Float.floatToRawIntBits(value) & 0xffffffffL;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
