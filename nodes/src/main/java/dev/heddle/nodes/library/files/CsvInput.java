package dev.heddle.nodes.library.files;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.ScalarType;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a table as {@code f64}, after a pass that checks it, so that no text is kept in memory. */
final class CsvInput {
  /** Told of a reading that may not be the one meant. */
  interface Warnings {
    void warn(String doubt, String hint);
  }

  private static final Pattern INTEGER = Pattern.compile("[+-]?[0-9]{16,20}");

  private final CsvReading table;
  private final char decimalMark;
  private final Warnings warnings;
  private long copied;
  private boolean hasRounded;

  private CsvInput(CsvReading table, Warnings warnings) throws FileRefusal {
    this.table = table;
    this.warnings = warnings;
    decimalMark = table.decimalMark();
  }

  static NdArray read(CsvFile file, @Nullable Character separator, Warnings warnings)
      throws IOException {
    CsvReading table =
        separator == null ? CsvSeparator.find(file) : new CsvReading(file, separator);
    table.finish(file.skip() != null);
    CsvInput input = new CsvInput(table, warnings);
    NdArray array = NdArray.zeros(ScalarType.F64, table.rows, table.end - table.start);
    ElementStream.writing(
        array, elements -> file.read(table.separator, row -> input.copy(row, elements)));
    if (input.copied < table.rows) {
      throw FileRefusal.changed();
    }
    if (array.length(1) > 1) {
      return array;
    }
    if (table.firstGap > 0) {
      warnings.warn(
          "line " + table.firstGap + " is skipped as an empty row, but may be an empty cell",
          "in a single column, write nan for a missing value");
    }
    return array.select(1, 0);
  }

  private boolean copy(CsvRow row, ElementStream elements) throws FileRefusal {
    if (row.line() < table.first.line() || row.isEmpty()) {
      return true;
    }
    try {
      for (int column = table.start; column < table.end; column++) {
        elements.write(Double.doubleToRawLongBits(value(row, column)));
      }
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      throw FileRefusal.changed();
    }
    return ++copied < table.rows;
  }

  private double value(CsvRow row, int column) {
    String text = row.cells().get(column);
    double value = CsvCell.value(text, decimalMark);
    if (!hasRounded && isRounded(text, value)) {
      hasRounded = true;
      warnings.warn(
          row.describe(column) + " is rounded to fit f64",
          "a .npy file keeps large integers exact");
    }
    return value;
  }

  /** Whether the text is an integer that the value differs from. */
  static boolean isRounded(String text, double value) {
    return Math.abs(value) >= 0x1p53
        && INTEGER.matcher(text).matches()
        && new BigDecimal(text).compareTo(new BigDecimal(value)) != 0;
  }
}
