package dev.heddle.nodes.library.files;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Finds what stands between the cells of a file, and refuses a file that has two readings. */
final class CsvSeparator {
  /** In order of preference: the last two also occur inside numbers. */
  private static final char[] MARKS = {';', '\t', ',', ' '};

  private CsvSeparator() {}

  static CsvReading find(CsvFile file) throws IOException {
    List<CsvReading> starts = new ArrayList<>();
    for (char mark : MARKS) {
      starts.add(new CsvReading(file, mark, 1));
      if (starts.getLast().isDeclared) {
        return new CsvReading(file, mark);
      }
    }
    // A separator that finds its first row later would take rows for headings.
    long line = starts.stream().mapToLong(start -> start.first.line()).min().orElseThrow();
    starts.removeIf(start -> start.first.line() > line || !start.fits());
    CsvReading table = new CsvReading(file, starts.isEmpty() ? ',' : starts.getFirst().separator);
    boolean isNamed = table.header().filled() > 1 && table.first.cells().size() > 1;
    boolean isCertain = isNamed || table.separator == ';' || table.separator == ' ';
    return isCertain || table.rows == 0 ? table : onlyReading(file, table);
  }

  /** Holds a reading by commas or tabs against the others that its spaces and commas allow. */
  private static CsvReading onlyReading(CsvFile file, CsvReading table) throws IOException {
    CsvRow header = table.header();
    // Commas between plain numbers, with no heading, are what `save` writes: always columns.
    boolean mayBeOneColumn =
        table.separator == ','
            && table.end > 1
            && (header.cells().size() == 1 || table.spaced.exists())
            && new CsvReading(file, ';').isTableFrom(table.first);
    if (table.spaced.exists()) {
      CsvReading words = new CsvReading(file, ' ');
      if (table.fault != null && !mayBeOneColumn) {
        return words.isTableFrom(table.first) ? words : table;
      }
      // A space in a column's first line may start a second column, which some rows leave empty.
      if (words.isTableFrom(table.first)
          || (table.end == 1 && (header.exists() ? header : table.first).isSpaced())) {
        throw twoReadings(
            table.spaced, table.separator, ' ', mayBeOneColumn ? ';' : table.separator);
      }
    }
    if (mayBeOneColumn) {
      throw twoReadings(table.widest, ',', ',', ';');
    }
    // Tabs around one column may only pad lines such as 1,5.
    if (table.separator == '\t'
        && table.end - table.start == 1
        && header.cells().size() < 2
        && String.join("", table.widest.cells()).contains(",")) {
      throw twoReadings(table.widest, '\t', ',', '\t');
    }
    return table;
  }

  private static FileRefusal twoReadings(CsvRow row, char separator, char cutting, char joining) {
    String text = String.join(separator == ',' ? "," : "  ", row.cells()).strip();
    return new FileRefusal(
        "%s in line %s may be two cells, or one number with a %s in it: write separator=\"%s\" for two, or \"%s\" for one"
            .formatted(
                FileRefusal.quote(text),
                row.line(),
                cutting == ' ' ? "space" : "comma",
                cutting,
                joining)
            .replace("\t", "\\t"));
  }
}
