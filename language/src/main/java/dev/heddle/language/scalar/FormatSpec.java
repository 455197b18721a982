package dev.heddle.language.scalar;

import java.math.BigInteger;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The format in a hole of an f-string, which means what it does in Python.
 *
 * @param align one of {@code <>^=}, or empty
 * @param precision -1 if it has none
 * @param kind its last letter, or empty
 */
public record FormatSpec(
    String fill,
    String align,
    String sign,
    boolean isAlternate,
    int width,
    String grouping,
    int precision,
    String kind) {
  private static final Pattern SYNTAX =
      Pattern.compile(
          "(?:(.)?([<>^=]))?([-+ ]?)(#?)(0?)([0-9]{0,3})([,_]?)(?:\\.([0-9]{1,3}))?([bdeEfFgGosxX%]?)");

  /** Null unless the text is a format. */
  public static @Nullable FormatSpec parse(String text) {
    Matcher parts = SYNTAX.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    FormatSpec format =
        new FormatSpec(
            Objects.requireNonNullElse(parts.group(1), parts.group(5).isEmpty() ? " " : "0"),
            Objects.requireNonNullElse(parts.group(2), parts.group(5).isEmpty() ? "" : "="),
            parts.group(3),
            !parts.group(4).isEmpty(),
            Integer.parseInt("0" + parts.group(6)),
            parts.group(7),
            parts.group(8) == null ? -1 : Integer.parseInt(parts.group(8)),
            parts.group(9));
    boolean isSound =
        format.isForIntegers()
            ? format.precision < 0 && (format.kind.equals("d") || !format.grouping.equals(","))
            : !format.isAlternate && (!format.kind.equals("s") || format.takes(null));
    return isSound ? format : null;
  }

  private boolean isForIntegers() {
    return !kind.isEmpty() && "bdoxX".contains(kind);
  }

  /** The type is null for what is not a scalar. */
  public boolean takes(@Nullable ScalarType type) {
    if (type == null || type == ScalarType.BOOL) {
      return "s".contains(kind) && sign.isEmpty() && grouping.isEmpty() && !align.equals("=");
    }
    return type.isInteger() ? !kind.equals("s") : !kind.equals("s") && !isForIntegers();
  }

  /** What it {@link #takes}, for an error. */
  public String subject() {
    return isForIntegers() ? "an integer" : kind.equals("s") ? "a string" : "a number";
  }

  /** For a value that is not a number. */
  public String apply(String text) {
    int length = text.codePointCount(0, text.length());
    return pad(
        "",
        precision >= 0 && precision < length
            ? text.substring(0, text.offsetByCodePoints(0, precision))
            : text,
        "<");
  }

  public String apply(ScalarType type, long bits) {
    String signed = digits(type, bits);
    boolean isNegative = signed.startsWith("-");
    String prefix =
        (isNegative ? "-" : sign.replace("-", ""))
            + (isAlternate && !kind.equals("d") ? "0" + kind : "");
    String body = signed.substring(isNegative ? 1 : 0);
    body = kind.isEmpty() || !"EFGX".contains(kind) ? body : body.toUpperCase(Locale.ROOT);
    boolean isFinite = !type.isFloat() || Double.isFinite(type.decode(bits));
    return pad(
        prefix,
        grouping.isEmpty() || !isFinite ? body : grouped(body, width - prefix.length()),
        ">");
  }

  /** Each part of a complex number has the digits, and the whole has the width. */
  public String apply(ScalarType part, long real, long imag) {
    String text =
        new FormatSpec(" ", "", sign, false, 0, grouping, precision, kind).apply(part, real)
            + new FormatSpec(" ", "", "+", false, 0, grouping, precision, kind).apply(part, imag);
    return pad("", text + "j", ">");
  }

  private String digits(ScalarType type, long bits) {
    int places = precision < 0 ? 6 : precision;
    return switch (kind) {
      case "b", "o", "x", "X" ->
          new BigInteger(NumberText.format(type, bits))
              .toString(kind.equals("b") ? 2 : kind.equals("o") ? 8 : 16);
      case "f", "F" -> NumberText.format(type, bits, places, false);
      case "e", "E" -> NumberText.format(type, bits, places, true);
      case "g", "G" -> general(type, bits, Math.max(1, places), 0);
      case "%" -> {
        double percent =
            100 * ScalarType.F64.decode(Conversions.convert(type, ScalarType.F64, bits));
        yield NumberText.format(ScalarType.F64, ScalarType.F64.encode(percent), places, false)
            + "%";
      }
      default ->
          precision < 0
              ? NumberText.format(type, bits)
              : general(type, bits, Math.max(1, precision), 1);
    };
  }

  /**
   * So many significant digits, less the trailing zeros, but without an exponent {@code least}
   * places.
   */
  private static String general(ScalarType type, long bits, int digits, int least) {
    String scientific = NumberText.format(type, bits, digits - 1, true);
    int mark = scientific.indexOf('e');
    if (mark < 0) {
      return scientific;
    }
    int exponent = Integer.parseInt(scientific.substring(mark + 1));
    if (exponent < -4 || exponent >= digits - least) {
      return trimmed(scientific.substring(0, mark)) + scientific.substring(mark);
    }
    String fixed = trimmed(NumberText.format(type, bits, digits - 1 - exponent, false));
    return least > 0 && !fixed.contains(".") ? fixed + ".0" : fixed;
  }

  private static String trimmed(String number) {
    return number.contains(".") ? number.replaceFirst("\\.?0*$", "") : number;
  }

  /** Zeros that fill the room are grouped too. */
  private String grouped(String number, int room) {
    boolean isDecimal = !isForIntegers() || kind.equals("d");
    String whole = isDecimal ? number.replaceFirst("[^0-9].*", "") : number;
    String rest = number.substring(whole.length());
    int least = fill.equals("0") && align.equals("=") ? room - rest.length() : 0;
    StringBuilder reversed = new StringBuilder();
    for (int place = 0; place < whole.length() || reversed.length() < least; place++) {
      reversed.append(place > 0 && place % (isDecimal ? 3 : 4) == 0 ? grouping : "");
      reversed.append(place < whole.length() ? whole.charAt(whole.length() - 1 - place) : '0');
    }
    return reversed.reverse() + rest;
  }

  private String pad(String prefix, String body, String usualAlign) {
    int room = Math.max(0, width - prefix.length() - body.codePointCount(0, body.length()));
    return switch (align.isEmpty() ? usualAlign : align) {
      case "<" -> prefix + body + fill.repeat(room);
      case "^" -> fill.repeat(room / 2) + prefix + body + fill.repeat(room - room / 2);
      case "=" -> prefix + fill.repeat(room) + body;
      default -> fill.repeat(room) + prefix + body;
    };
  }
}
