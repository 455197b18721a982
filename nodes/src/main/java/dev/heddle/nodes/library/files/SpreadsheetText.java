package dev.heddle.nodes.library.files;

/** Keeps a table's text from becoming a formula or a number, by a leading apostrophe. */
final class SpreadsheetText {
  private static final String STARTS_OF_FORMULAS = "=+-@\uff1d\uff0b\uff0d\uff20";

  private SpreadsheetText() {}

  static String guarded(String text) {
    return needsGuard(text) ? "'" + text : text;
  }

  static String unguarded(String cell) {
    return cell.startsWith("'") && needsGuard(cell) ? cell.substring(1) : cell;
  }

  /** So does what looks guarded already, or loading would take its apostrophe. */
  private static boolean needsGuard(String text) {
    int start = 0;
    while (text.startsWith("'", start)) {
      start++;
    }
    String bare = CsvCell.tidy(text.substring(start));
    return !bare.isEmpty()
        && (STARTS_OF_FORMULAS.indexOf(bare.charAt(0)) >= 0 || CsvCell.of(bare) != CsvCell.TEXT);
  }
}
