package dev.heddle.nodes.library.files;

import dev.heddle.language.diagnostic.Wording;
import java.util.Collections;
import java.util.List;

/**
 * One line of a table, or more if a quoted cell holds a line break.
 *
 * @param isSpaced whether a plain space follows some text, outside quotes
 */
record CsvRow(long line, List<String> cells, boolean isQuoted, boolean isSpaced) {
  /** Stands for a row that the file does not have. */
  static final CsvRow NONE = new CsvRow(Long.MAX_VALUE, List.of(), false, false);

  boolean exists() {
    return line != NONE.line;
  }

  /** A lone {@code ""} is how Python writes a missing value in a table of one column. */
  boolean isEmpty() {
    return end() == 0 && !(isQuoted && cells.size() == 1);
  }

  List<CsvCell> kinds() {
    return cells.stream().map(CsvCell::of).toList();
  }

  int filled() {
    return cells.size() - Collections.frequency(cells, "");
  }

  /** The first column that is not empty. */
  int start() {
    return (int) cells.stream().takeWhile(String::isEmpty).count();
  }

  /** The column after the last that is not empty. */
  int end() {
    int column = cells.size();
    while (column > 0 && cells.get(column - 1).isEmpty()) {
      column--;
    }
    return column;
  }

  /** For instance: "1,5" in line 2, column 3. */
  String describe(int column) {
    return FileRefusal.quote(cells.get(column)) + " in line " + line + ", column " + (column + 1);
  }

  String describeText() {
    return describe(kinds().indexOf(CsvCell.TEXT)) + " is not a number";
  }

  String describeWidth(CsvRow other) {
    return "line %s has %s, but line %s has %s"
        .formatted(line, Wording.count(cells.size(), "cell"), other.line, other.cells.size());
  }
}
