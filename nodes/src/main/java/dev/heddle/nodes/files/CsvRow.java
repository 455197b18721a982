package dev.heddle.nodes.files;

import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One line of a table, or more if a quoted cell holds a line break. */
record CsvRow(long line, List<String> cells, List<CsvCell> kinds, boolean isQuoted) {
  /** A lone {@code ""} is how Python writes a missing value in a table of one column. */
  boolean isEmpty() {
    return end() == 0 && !(isQuoted && cells.size() == 1);
  }

  /** The space tells it from a spreadsheet's {@code #N/A} or {@code #DIV/0!}. */
  boolean isComment() {
    return cells.getFirst().equals("#") || cells.getFirst().startsWith("# ");
  }

  boolean hasText() {
    return kinds.contains(CsvCell.TEXT);
  }

  boolean hasNumber() {
    return kinds.stream().anyMatch(CsvCell::isNumber);
  }

  int filled() {
    return kinds.size() - Collections.frequency(kinds, CsvCell.EMPTY);
  }

  /** The first column that is not empty. */
  int start() {
    int column = 0;
    while (column < kinds.size() && kinds.get(column) == CsvCell.EMPTY) {
      column++;
    }
    return column;
  }

  /** The column after the last that is not empty. */
  int end() {
    int column = kinds.size();
    while (column > 0 && kinds.get(column - 1) == CsvCell.EMPTY) {
      column--;
    }
    return column;
  }

  /** For instance: "1,5" in line 2, column 3. */
  String describe(int column) {
    return Refusal.quote(cells.get(column)) + " in line " + line + ", column " + (column + 1);
  }

  Refusal notNumbers(@Nullable String hint) {
    return new Refusal(describe(kinds.indexOf(CsvCell.TEXT)) + " is not a number", hint);
  }
}
