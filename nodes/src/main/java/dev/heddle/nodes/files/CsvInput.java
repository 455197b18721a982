package dev.heddle.nodes.files;

import com.oracle.truffle.api.TruffleFile;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.ScalarType;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Reads a table as {@code f64}, once its layout is known, so that no text is kept in memory. */
final class CsvInput {
  /** Told of a reading that may not be the one meant. */
  interface Warnings {
    void warn(String doubt, String hint);
  }

  private static final Pattern INTEGER = Pattern.compile("[+-]?[0-9]{16,20}");

  private final CsvLayout layout;
  private final Warnings warnings;
  private boolean hasRounded;

  private CsvInput(CsvLayout layout, Warnings warnings) {
    this.layout = layout;
    this.warnings = warnings;
  }

  static NdArray read(TruffleFile file, Warnings warnings) throws IOException {
    CsvLayout layout = CsvLayout.of(file);
    int columns = layout.end() - layout.start();
    NdArray table = NdArray.zeros(ScalarType.F64, layout.rows(), columns);
    try (CsvRows rows = new CsvRows(file, layout.separator())) {
      ElementStream.writing(table, elements -> new CsvInput(layout, warnings).copy(rows, elements));
    }
    if (columns > 1) {
      return table;
    }
    if (layout.firstGap() > 0) {
      warnings.warn(
          "line " + layout.firstGap() + " is skipped as an empty row, but may be an empty cell",
          "in a single column, write nan for a missing value");
    }
    return table.select(1, 0);
  }

  private void copy(CsvRows rows, ElementStream elements) throws IOException {
    for (long left = layout.rows(); left > 0; ) {
      CsvRow row = rows.next();
      if (row == null) {
        throw Refusal.changed();
      }
      if (row.line() < layout.firstLine() || row.isEmpty()) {
        continue;
      }
      if (row.hasText() || row.cells().size() < layout.end()) {
        throw Refusal.changed();
      }
      for (int column = layout.start(); column < layout.end(); column++) {
        elements.write(Double.doubleToRawLongBits(value(row, column)));
      }
      left--;
    }
  }

  private double value(CsvRow row, int column) throws Refusal {
    String text = row.cells().get(column);
    double value;
    try {
      value = row.kinds().get(column).value(text, layout.decimalMark());
    } catch (NumberFormatException e) {
      throw Refusal.changed();
    }
    if (!hasRounded
        && Math.abs(value) >= 0x1p53
        && INTEGER.matcher(text).matches()
        && new BigDecimal(text).compareTo(new BigDecimal(value)) != 0) {
      hasRounded = true;
      warnings.warn(
          row.describe(column) + " is rounded to fit f64",
          "a .npy file keeps large integers exact");
    }
    return value;
  }
}
