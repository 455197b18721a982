package dev.heddle.nodes.files;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How a cell is written. The marks in a number say something about its whole file. */
enum CsvCell {
  EMPTY,
  /** A word such as {@code NA} or {@code inf}, which could also name a column. */
  SPECIAL,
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

  private static final Pattern MISSING = Pattern.compile("NA|#?N/A|n/a|NULL|null|[+-]?(?i:nan)");
  private static final Pattern INFINITE = Pattern.compile("[+-]?(?i:inf|infinity)");
  private static final Pattern UNCLEAR = Pattern.compile("[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}");
  private static final int LONGEST_UNCLEAR = "-123.456".length();

  /** Group 1 is the mark between thousands, and group 2 the decimal mark. */
  private static final Pattern GROUPED =
      Pattern.compile(
          "[+-]?[1-9][0-9]{0,2}([., '\u2019])[0-9]{3}(?:\\1[0-9]{3}){0,100}(?:(?!\\1)([.,])[0-9]+)?");

  /** Spells minus signs and spaces one way, and drops the spaces around a cell. */
  static String tidy(String text) {
    return text.replace('\u2212', '-').replace('\u00a0', ' ').replace('\u202f', ' ').strip();
  }

  static CsvCell of(String text) {
    if (text.isEmpty()) {
      return EMPTY;
    }
    CsvCell plain = plain(text);
    if (plain != TEXT) {
      return plain;
    }
    Matcher grouped = GROUPED.matcher(text);
    if (grouped.matches()) {
      if (".".equals(grouped.group(2)) || grouped.group(1).equals(",")) {
        return DECIMAL_POINT;
      }
      return ",".equals(grouped.group(2)) || grouped.group(1).equals(".")
          ? DECIMAL_COMMA
          : UNMARKED;
    }
    return MISSING.matcher(text).matches() || INFINITE.matcher(text).matches() ? SPECIAL : TEXT;
  }

  boolean isNumber() {
    return this != EMPTY && this != SPECIAL && this != TEXT;
  }

  /** The value of a cell of this kind, which is not {@code TEXT}. */
  double value(String text, char decimalMark) {
    if (!isNumber()) {
      double infinity = text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
      return INFINITE.matcher(text).matches() ? infinity : Double.NaN;
    }
    String ungrouped =
        text.replace(decimalMark == '.' ? "," : ".", "")
            .replace(" ", "")
            .replace("'", "")
            .replace("\u2019", "");
    return Double.parseDouble(ungrouped.replace(',', '.'));
  }

  /** Nearly every cell is digits, one mark and an exponent, so those take no regular expression. */
  private static CsvCell plain(String text) {
    int start = afterSign(text, 0);
    int whole = afterDigits(text, start);
    char mark = whole < text.length() ? text.charAt(whole) : ' ';
    boolean isMarked = mark == '.' || mark == ',';
    int end = isMarked ? afterDigits(text, whole + 1) : whole;
    // "1," is the start of a row that was cut at the wrong separator.
    if (end - start == (isMarked ? 1 : 0) || (mark == ',' && end == whole + 1)) {
      return TEXT;
    }
    if (end < text.length()) {
      int exponent = afterSign(text, end + 1);
      if (Character.toLowerCase(text.charAt(end)) != 'e'
          || exponent == text.length()
          || afterDigits(text, exponent) < text.length()) {
        return TEXT;
      }
    }
    if (!isMarked) {
      return UNMARKED;
    }
    if (end == whole + 4 && text.length() <= LONGEST_UNCLEAR && UNCLEAR.matcher(text).matches()) {
      return mark == '.' ? UNCLEAR_POINT : UNCLEAR_COMMA;
    }
    return mark == '.' ? DECIMAL_POINT : DECIMAL_COMMA;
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
}
