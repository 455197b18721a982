package dev.heddle.nodes.library.files;

import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a file holds if it is cut at one separator: where its table lies, or why it has none. */
final class CsvReading {
  final char separator;
  @Nullable FileRefusal fault;
  long rows;
  CsvRow first = CsvRow.NONE;

  /** The first row that fills the last column. */
  CsvRow widest = CsvRow.NONE;

  /** The first row with a space inside a cell. */
  CsvRow spaced = CsvRow.NONE;

  /** The table's columns; empty ones at either side are a spreadsheet's margins. */
  int start = Integer.MAX_VALUE;

  int end = 1;

  /** The first line between two rows that is not a row, or 0. */
  long firstGap;

  /** Whether the first line names this separator, as Excel's {@code sep=;} does. */
  boolean isDeclared;

  private final CsvHeadings headings = new CsvHeadings();
  private final Map<CsvCell, String> examples = new EnumMap<>(CsvCell.class);
  private CsvRow shortest = CsvRow.NONE;
  private long firstEmptyLine;

  CsvReading(CsvFile file, char separator) throws IOException {
    this(file, separator, Long.MAX_VALUE);
  }

  CsvReading(CsvFile file, char separator, long mostRows) throws IOException {
    this.separator = separator;
    try {
      file.read(separator, row -> see(row) < mostRows);
      fault = rows == 0 ? headings.noTable("") : null;
    } catch (FileRefusal e) {
      fault = e;
    }
  }

  private long see(CsvRow row) throws FileRefusal {
    List<CsvCell> kinds = row.kinds();
    if (row.line() == 1 && row.cells().equals(List.of("sep=", ""))) {
      isDeclared = true;
    } else if (row.isEmpty()) {
      firstEmptyLine = firstEmptyLine == 0 && rows > 0 ? row.line() : firstEmptyLine;
    } else if (rows == 0 && kinds.contains(CsvCell.TEXT)) {
      headings.see(row, kinds);
    } else {
      add(row, kinds);
    }
    return rows;
  }

  private void add(CsvRow row, List<CsvCell> kinds) throws FileRefusal {
    if (!spaced.exists() && row.isSpaced() && String.join("", row.cells()).contains(" ")) {
      spaced = row;
    }
    if (kinds.contains(CsvCell.TEXT)) {
      throw new FileRefusal(
          row.describeText(),
          "`load_table` reads columns of text; if that line is a note, start it with \"# \"; `skip` leaves out lines at the top");
    }
    for (int column = 0; column < kinds.size(); column++) {
      if (!examples.containsKey(kinds.get(column))) {
        examples.put(kinds.get(column), row.describe(column));
      }
    }
    first = rows == 0 ? row : first;
    shortest = rows == 0 || row.cells().size() < shortest.cells().size() ? row : shortest;
    widest = rows == 0 || row.end() > widest.end() ? row : widest;
    start = Math.min(start, row.start());
    end = Math.max(end, row.end());
    firstGap = firstEmptyLine;
    rows++;
    // A row may end in more separators than another, but may not lack a cell that another fills.
    if (shortest.cells().size() < end) {
      throw new FileRefusal(row.describeWidth(row.end() == end ? shortest : widest));
    }
  }

  /** Whether the separator cuts the first row. Without one, any number makes a clearer message. */
  boolean fits() {
    return rows == 0 ? headings.numbered.exists() : first.cells().size() > 1 || separator == ',';
  }

  boolean isTableFrom(CsvRow row) {
    return fault == null && first.line() == row.line();
  }

  /** The line of text right above the first row. */
  CsvRow header() {
    return headings.last.line() == first.line() - 1 ? headings.last : CsvRow.NONE;
  }

  /** Refuses a reading that is no table, or that does not agree with the text above it. */
  void finish(boolean isSkipGiven) throws FileRefusal {
    if (fault != null) {
      throw fault;
    }
    headings.check(first, end);
    CsvRow names = headings.last;
    // Between spaces, words say nothing about the number of columns.
    if (names.filled() > 1 && separator != ' ') {
      if (names.cells().size() >= end && names.end() <= shortest.cells().size()) {
        // A column that has a name counts even if it is empty.
        start = Math.min(start, names.start());
        end = Math.max(end, names.end());
      } else if (header().exists()) {
        throw new FileRefusal(
            (names.cells().size() < end ? widest : shortest).describeWidth(names),
            "if line %s is a title and not a header, write skip=%<s".formatted(names.line()));
      }
    }
    start = Math.min(start, end - 1);
    // pandas writes ,0,1,2 over columns that have no names.
    List<String> numbers = IntStream.range(-1, end - 1).mapToObj(k -> k < 0 ? "" : "" + k).toList();
    if (!isSkipGiven && header().filled() < 2 && end > 1 && first.cells().equals(numbers)) {
      throw new FileRefusal(
          "line %s may be a header that numbers the columns, or a row: write skip=%<s for a header, or skip=%s for a row"
              .formatted(first.line(), first.line() - 1));
    }
  }

  char decimalMark() throws FileRefusal {
    return decimalMark(examples, separator);
  }

  /** A file has one decimal mark, which any of its numbers may show. */
  static char decimalMark(Map<CsvCell, String> examples, char separator) throws FileRefusal {
    String point = examples.get(CsvCell.DECIMAL_POINT);
    String comma = examples.get(CsvCell.DECIMAL_COMMA);
    if (point != null && comma != null) {
      throw new FileRefusal(
          point + " has a decimal point, but " + comma + " has a decimal comma",
          "use one decimal mark in the whole file");
    }
    // Spreadsheets write semicolons where the comma is the decimal mark.
    String unusual = examples.get(separator == ';' ? CsvCell.UNCLEAR_POINT : CsvCell.UNCLEAR_COMMA);
    if (point == null && comma == null && unusual != null) {
      throw new FileRefusal(
          "the mark of " + unusual + " may be decimal or stand between thousands",
          "save the file without marks between thousands, or add a 0 after that number's decimals");
    }
    return comma != null || (point == null && separator == ';') ? ',' : '.';
  }
}
