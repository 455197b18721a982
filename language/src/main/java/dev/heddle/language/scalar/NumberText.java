package dev.heddle.language.scalar;

import dev.heddle.language.diagnostic.HeddleError;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;

/** Numbers to text and back. */
public final class NumberText {
  private NumberText() {}

  /** A float gets the fewest digits that identify it in its type, laid out as Python does. */
  public static String format(ScalarType type, long bits) {
    if (type == ScalarType.BOOL) {
      return Boolean.toString(bits != 0);
    }
    if (type.isInteger()) {
      return type.isSigned() ? Long.toString(bits) : Long.toUnsignedString(bits);
    }
    double value = type.decode(bits);
    if (!Double.isFinite(value)) {
      return special(value);
    }
    BigDecimal digits = shortest(type.format(), Math.abs(value));
    int exponent = digits.precision() - digits.scale() - 1;
    if (exponent < -4 || exponent >= 16) {
      return sign(value) + scientific(digits, digits.precision() - 1);
    }
    return sign(value) + digits.toPlainString() + (digits.scale() <= 0 ? ".0" : "");
  }

  /** The formats {@code .Nf} and {@code .Ne}: the exact value, rounded half to even. */
  public static String format(ScalarType type, long bits, int places, boolean scientific) {
    if (type.isFloat() && !Double.isFinite(type.decode(bits))) {
      return special(type.decode(bits));
    }
    BigDecimal exact =
        type.isFloat() ? new BigDecimal(type.decode(bits)) : new BigDecimal(format(type, bits));
    String sign = sign(type.isFloat() ? type.decode(bits) : exact.signum());
    if (scientific) {
      return sign
          + scientific(
              exact.abs().round(new MathContext(places + 1, RoundingMode.HALF_EVEN)), places);
    }
    return sign + exact.abs().setScale(places, RoundingMode.HALF_EVEN).toPlainString();
  }

  /** Reads text for a conversion such as {@code i64("12")}. */
  public static long parse(ScalarType type, String text) {
    String number = text.strip().toLowerCase(Locale.ROOT);
    if (type == ScalarType.BOOL && number.matches("true|false")) {
      return number.equals("true") ? 1 : 0;
    }
    if (type.isInteger() && number.matches("[+-]?[0-9]{1,100}")) {
      Literal value = new Literal.Whole(new BigInteger(number));
      if (!value.fits(type)) {
        throw HeddleError.value("the integer " + number + " does not fit in " + type);
      }
      return value.bitsAs(type);
    }
    if (type.isFloat()
        && number.matches("[+-]?(([0-9]+(\\.[0-9]*)?|\\.[0-9]+)(e[+-]?[0-9]+)?|inf|nan)")) {
      String java = number.replace("inf", "Infinity").replace("nan", "NaN");
      return type.encode(type.format().parse(java));
    }
    throw HeddleError.value("cannot read \"" + text + "\" as " + type);
  }

  private static BigDecimal shortest(FloatFormat format, double value) {
    // Java gives two digits even where one would do, as in 4.9E-324.
    BigDecimal one = new BigDecimal(value).round(new MathContext(1, RoundingMode.HALF_EVEN));
    return (format.parse(one.toString()) == value ? one : new BigDecimal(format.digits(value)))
        .stripTrailingZeros();
  }

  private static String scientific(BigDecimal value, int places) {
    int exponent = value.signum() == 0 ? 0 : value.precision() - value.scale() - 1;
    String mantissa =
        value.movePointLeft(exponent).setScale(places, RoundingMode.UNNECESSARY).toPlainString();
    return mantissa
        + (exponent < 0 ? "e-" : "e+")
        + (Math.abs(exponent) < 10 ? "0" : "")
        + Math.abs(exponent);
  }

  private static String sign(double value) {
    return Math.copySign(1, value) < 0 ? "-" : "";
  }

  private static String special(double value) {
    return Double.isNaN(value) ? "nan" : sign(value) + "inf";
  }
}
