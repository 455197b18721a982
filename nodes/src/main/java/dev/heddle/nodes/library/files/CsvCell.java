package dev.heddle.nodes.library.files;

import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How a cell is written. The marks in a number say something about its whole file. */
enum CsvCell {
  MISSING,
  /** {@code inf}, {@code true} or {@code false}, which could also name a column. */
  WORD,
  /** A number with neither point nor comma. */
  UNMARKED,
  /** {@code 1.5} or {@code 1,234.5}. */
  DECIMAL_POINT,
  /** {@code 1,5} or {@code 1.234,5}. */
  DECIMAL_COMMA,
  /** {@code 1.234}, whose point may be decimal or mark thousands. */
  UNCLEAR_POINT,
  /** {@code 1,234}, likewise. */
  UNCLEAR_COMMA,
  TEXT;

  private static final Pattern MISSING_MARK =
      Pattern.compile("|\\?|NA|na|<NA>|(?i:#?n/a|null|none|[+-]?nan)");
  private static final Pattern FULL_WIDTH = Pattern.compile("[\uff0b-\uff19]+");
  private static final Pattern VALUE_WORD = Pattern.compile("(?i)[+-]?inf(inity)?|true|false");
  private static final Pattern UNCLEAR = Pattern.compile("[+-]?[1-9]\\d{0,2}[.,]\\d{3}");
  private static final int LONGEST_UNCLEAR = "-123.456".length();

  /** Group 1 is the mark between thousands, and group 2 the decimal mark. */
  private static final Pattern GROUPED =
      Pattern.compile(
          "[+-]?[1-9]\\d{0,2}([., \u2009'\u2019])\\d{3}(?:\\1\\d{3}){0,100}(?:(?!\\1)([.,])\\d+)?");

  /** No-break spaces become thin ones, which can be stripped but never separate cells. */
  static String tidy(String text) {
    if (!text.isEmpty() && text.charAt(0) > '\uff00' && FULL_WIDTH.matcher(text).matches()) {
      return Normalizer.normalize(text, Normalizer.Form.NFKC);
    }
    return text.replace('\u2212', '-')
        .replace('\u00a0', '\u2009')
        .replace('\u202f', '\u2009')
        .strip();
  }

  static CsvCell of(String text) {
    if (isPlain(text)) {
      if (text.length() <= LONGEST_UNCLEAR && UNCLEAR.matcher(text).matches()) {
        return text.contains(".") ? UNCLEAR_POINT : UNCLEAR_COMMA;
      }
      return text.contains(".") ? DECIMAL_POINT : text.contains(",") ? DECIMAL_COMMA : UNMARKED;
    }
    Matcher grouped = GROUPED.matcher(text);
    if (!grouped.matches()) {
      return MISSING_MARK.matcher(text).matches()
          ? MISSING
          : VALUE_WORD.matcher(text).matches() ? WORD : TEXT;
    }
    if (".".equals(grouped.group(2)) || grouped.group(1).equals(",")) {
      return DECIMAL_POINT;
    }
    return ",".equals(grouped.group(2)) || grouped.group(1).equals(".") ? DECIMAL_COMMA : UNMARKED;
  }

  /** Nearly every cell is digits, one mark and an exponent. A pattern doubles the time to load. */
  private static boolean isPlain(String text) {
    int start = afterSign(text, 0);
    int whole = afterDigits(text, start);
    // "1." is a number, but "1," is the start of a row that was cut at the wrong separator.
    int end = afterDigits(text, whole + 1);
    end =
        text.startsWith(".", whole) || (text.startsWith(",", whole) && end > whole + 1)
            ? end
            : whole;
    int exponent = afterSign(text, end + 1);
    return (whole > start || end > whole + 1)
        && (end == text.length()
            || (text.regionMatches(true, end, "e", 0, 1)
                && exponent < text.length()
                && afterDigits(text, exponent) == text.length()));
  }

  private static int afterSign(String text, int at) {
    return text.startsWith("-", at) || text.startsWith("+", at) ? at + 1 : at;
  }

  private static int afterDigits(String text, int from) {
    int at = from;
    while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
      at++;
    }
    return at;
  }

  boolean isNumber() {
    return this != MISSING && this != WORD && this != TEXT;
  }

  /** The value of a cell that is not {@code TEXT}. */
  static double value(String text, char decimalMark) {
    if (text.endsWith(".")
        || (!text.isEmpty() && Character.isDigit(text.charAt(text.length() - 1)))) {
      String ungrouped =
          text.replace(decimalMark == '.' ? "," : ".", "").replace(" ", "").replace("\u2009", "");
      return Double.parseDouble(ungrouped.replace("'", "").replace("\u2019", "").replace(',', '.'));
    }
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true" -> 1;
      case "false" -> 0;
      case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      default -> Double.NaN;
    };
  }
}
