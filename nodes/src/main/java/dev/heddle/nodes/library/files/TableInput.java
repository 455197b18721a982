package dev.heddle.nodes.library.files;

import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.syntax.NameList;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.TupleValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table with named columns. The first rows suggest each column's type and the decimal mark,
 * and a file that proves them wrong is read again.
 */
final class TableInput {
  /** A column that is text for no more than one cell in so many gets a warning. */
  private static final int FEW = 5;

  private final CsvFile file;
  private final TableLayout layout;
  private final List<String> names;
  private final boolean hasHeader;
  private final CsvInput.Warnings warnings;
  private final BitSet texts = new BitSet();
  private TableColumn[] columns = {};
  private char decimalMark;

  private TableInput(
      CsvFile file, TableLayout layout, @Nullable List<String> given, CsvInput.Warnings warnings) {
    this.file = file;
    this.layout = layout;
    this.warnings = warnings;
    hasHeader = given == null;
    names = given == null ? layout.header().cells() : given;
  }

  /** {@code names} are for a file without a header. */
  static RecordValue read(
      CsvFile file,
      @Nullable Character separator,
      @Nullable List<String> names,
      CsvInput.Warnings warnings)
      throws IOException {
    TableLayout layout = TableLayout.find(file, separator, names == null);
    if (names == null && file.skip() == null) {
      layout.checkHeader();
    }
    if (String.join("", layout.header().cells()).contains("\uFFFD")) {
      throw new FileRefusal(
          "line " + layout.header().line() + " is not UTF-8 text", "save the file as UTF-8");
    }
    return new TableInput(file, layout, names, warnings).table();
  }

  private RecordValue table() throws IOException {
    guess();
    TableRows rows = pass();
    if (learn()) {
      rows = pass();
      if (learn()) {
        throw FileRefusal.changed();
      }
    }
    Set<String> distinct = new LinkedHashSet<>();
    List<Object> values = new ArrayList<>();
    for (int k = 0; k < columns.length; k++) {
      // Columns with neither name nor values are a spreadsheet's margins.
      if (!names.get(k).isEmpty() || !columns[k].isBlank()) {
        String name =
            names.get(k).isEmpty()
                ? "column_" + (values.size() + 1)
                : SpreadsheetText.unguarded(names.get(k).replace('\u2009', ' '));
        int copy = 1;
        while (!distinct.add(copy == 1 ? name : name + "_" + copy)) {
          copy = Math.max(copy + 1, values.size() + 1);
        }
        values.add(columns[k].value());
        if (columns[k].rounded != null
            && !columns[k].isText()
            && columns[k].type() == ScalarType.F64) {
          warnings.warn(
              columns[k].rounded + " is rounded to fit f64",
              "a column is i64 only if it has no gaps, and all its values fit");
        }
      }
    }
    if (values.size() == 1 && rows.firstGap > 0) {
      warnings.warn(
          "line " + rows.firstGap + " is skipped as an empty row, but may be an empty cell",
          "in a single column, write nan for a missing value");
    }
    if (rows.count > 1
        && values.getFirst() instanceof TupleValue first
        && first.elements()[first.elements().length - 1] instanceof String last
        && last.matches("(?i)(grand )?(totals?|sum):?")) {
      warnings.warn(
          "the last row is called " + FileRefusal.quote(last) + ", and is loaded like the others",
          "`t[:-1]` leaves it out");
    }
    return new RecordValue(NameList.of(List.copyOf(distinct)), values.toArray(), true);
  }

  private void guess() {
    Set<CsvCell> marks = new HashSet<>();
    for (int k = 0; k < names.size(); k++) {
      int column = k;
      List<CsvCell> kinds =
          layout.rows().stream()
              .filter(row -> column < row.cells().size())
              .map(row -> CsvCell.of(row.cells().get(column)))
              .toList();
      // One with numbers too is read as such at first, for the sake of the warning.
      texts.set(k, kinds.contains(CsvCell.TEXT) && kinds.stream().noneMatch(CsvCell::isNumber));
      marks.addAll(kinds.contains(CsvCell.TEXT) ? List.of() : kinds);
    }
    decimalMark =
        marks.contains(CsvCell.DECIMAL_COMMA)
                || (layout.separator() == ';' && !marks.contains(CsvCell.DECIMAL_POINT))
            ? ','
            : '.';
  }

  private TableRows pass() throws IOException {
    columns =
        IntStream.range(0, names.size())
            .mapToObj(k -> new TableColumn(k, decimalMark, texts.get(k)))
            .toArray(TableColumn[]::new);
    TableRows rows =
        new TableRows(
            layout.separator(),
            layout.header().line() + (hasHeader ? 1 : 0),
            hasHeader ? layout.header().end() : names.size(),
            columns);
    rows.read(file);
    return rows;
  }

  /** Whether the pass has shown more text or another decimal mark than it assumed. */
  private boolean learn() throws FileRefusal {
    boolean isNews = false;
    Map<CsvCell, String> examples = new EnumMap<>(CsvCell.class);
    for (int k = 0; k < columns.length; k++) {
      TableColumn column = columns[k];
      if (!column.isText()) {
        column.examples.forEach(examples::putIfAbsent);
      } else if (!texts.get(k)) {
        texts.set(k);
        isNews = true;
        if (column.words > 0 && (column.words == 1 || column.words * FEW <= column.numbers)) {
          warnings.warn(
              column.examples.get(CsvCell.TEXT)
                  + " is not a number, so the column "
                  + FileRefusal.quote(names.get(k))
                  + " holds strings",
              "empty the cell, start a note's line with \"# \", or write `skip` if the header is further down");
        }
      }
    }
    char shown = CsvReading.decimalMark(examples, layout.separator());
    isNews |= shown != decimalMark;
    decimalMark = shown;
    return isNews;
  }
}
