package dev.heddle.tck.generated;

import java.util.List;
import java.util.Locale;

/** Heddle's scalar types, with the promotion table and the values worth trying. */
public enum ScalarType {
  BOOL(1),
  I8(8),
  I16(16),
  I32(32),
  I64(64),
  U8(8),
  U16(16),
  U32(32),
  U64(64),
  F32(32),
  F64(64),
  F16(16),
  BF16(16);

  public static final List<ScalarType> ALL = List.of(values());
  public static final List<ScalarType> NUMBERS = ALL.stream().filter(type -> type != BOOL).toList();
  public static final List<ScalarType> INTEGERS =
      ALL.stream().filter(ScalarType::isInteger).toList();

  final int width;

  ScalarType(int width) {
    this.width = width;
  }

  public boolean isFloat() {
    return this == F32 || this == F64 || this == F16 || this == BF16;
  }

  public boolean isInteger() {
    return this != BOOL && !isFloat();
  }

  public boolean isSigned() {
    return this == I8 || this == I16 || this == I32 || this == I64;
  }

  /**
   * Whether arithmetic on this number type and {@code other} is allowed and gives {@code result}.
   */
  public boolean promotesTo(ScalarType other, ScalarType result) {
    if (isFloat() != other.isFloat()) {
      return result == (isFloat() ? this : other);
    }
    if (isFloat() && this != other && width == other.width) {
      return result == F32;
    }
    if (isSigned() == other.isSigned()) {
      return result == (width >= other.width ? this : other);
    }
    ScalarType signed = isSigned() ? this : other;
    ScalarType unsigned = isSigned() ? other : this;
    return result.isSigned() && result.width == Math.max(signed.width, 2 * unsigned.width);
  }

  /** A literal that fits this type; an edge value about one time in three. */
  public String literal(Dice dice) {
    if (this == BOOL) {
      return dice.pick("true", "false");
    }
    if (isFloat()) {
      return dice.oneIn(3) ? floatEdge(dice) : Double.toString(dice.between(-999, 999) / 40.0);
    }
    long min = isSigned() ? -1L << (width - 1) : 0;
    long max = isSigned() ? ~min : -1L >>> (64 - width);
    long bits =
        switch (dice.below(6)) {
          case 0 -> dice.pick(List.of(min, max, min + 1, max - 1));
          case 1 -> dice.pick(List.of(0L, -1L, 1L, width - 1L, (long) width, 64L, 100L));
          case 2 -> dice.bits();
          default -> dice.between(isSigned() ? -9 : 0, 20);
        };
    int unused = 64 - width;
    return isSigned() ? Long.toString(bits << unused >> unused) : Long.toUnsignedString(bits & max);
  }

  private String floatEdge(Dice dice) {
    return switch (dice.below(4)) {
      case 0 -> dice.pick("nan", "inf", "-inf");
      case 1 -> dice.pick("0.0", "-0.0", "1.0", "-1.0", "0.5", "2.5");
      case 2 ->
          dice.pick(
              "255.5",
              "-129.0",
              "16777217.0",
              "2147483648.0",
              "4294967296.0",
              "9223372036854775808.0",
              "-9223372036854775808.0",
              "18446744073709551616.0");
      default ->
          this == F16
              ? dice.pick("6e-8", "-3e-6", "6.104e-5", "65504.0", "-65519.0")
              : this != F64
                  ? dice.pick("1e-45", "-1e-40", "1.1754944e-38", "3.4028234e38", "-3.4028234e38")
                  : dice.pick("5e-324", "-1e-310", "1e-40", "1.7976931348623157e308", "-1e300");
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
