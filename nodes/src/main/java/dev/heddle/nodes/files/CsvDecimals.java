package dev.heddle.nodes.files;

import java.util.EnumMap;
import java.util.Map;

/** Decides from all the numbers of a file whether its decimal mark is a point or a comma. */
final class CsvDecimals {
  /** The first cell of each kind. */
  private final Map<CsvCell, String> examples = new EnumMap<>(CsvCell.class);

  void see(CsvRow row) {
    for (int column = 0; column < row.kinds().size(); column++) {
      if (!examples.containsKey(row.kinds().get(column))) {
        examples.put(row.kinds().get(column), row.describe(column));
      }
    }
  }

  char mark(char separator) throws Refusal {
    String point = examples.get(CsvCell.DECIMAL_POINT);
    String comma = examples.get(CsvCell.DECIMAL_COMMA);
    if (point != null && comma != null) {
      throw new Refusal(
          point + " has a decimal point, but " + comma + " has a decimal comma",
          "use one decimal mark in the whole file");
    }
    if (point != null || comma != null) {
      return point != null ? '.' : ',';
    }
    // Spreadsheets write semicolons where the comma is the decimal mark.
    String unusual = examples.get(separator == ';' ? CsvCell.UNCLEAR_POINT : CsvCell.UNCLEAR_COMMA);
    if (unusual != null) {
      throw new Refusal(
          "the mark of " + unusual + " may be decimal or stand between thousands",
          "save the file without marks between thousands, or add a 0 after that number's decimals");
    }
    return separator == ';' ? ',' : '.';
  }
}
