package dev.heddle.nodes.library.files;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.NumberText;
import dev.heddle.language.scalar.ScalarType;
import java.io.IOException;
import java.io.OutputStream;

/** Writes a matrix as rows and a vector as a column, with digits that load as the same numbers. */
final class CsvOutput {
  private CsvOutput() {}

  static void write(NdArray array, char separator, OutputStream out) throws IOException {
    if (array.rank() > 2) {
      throw new FileRefusal(
          "a table has 1 or 2 dimensions, and this array has the shape "
              + Wording.tuple(array.shape()),
          "reshape it, or save it as .npy");
    }
    long columns = array.rank() == 1 ? 1 : array.length(1);
    ElementStream.reading(
        array,
        elements -> {
          CsvWriter writer =
              CsvWriter.builder()
                  .fieldSeparator(separator)
                  .lineDelimiter(LineDelimiter.LF)
                  .build(out);
          for (long left = array.size(); left > 0; left -= columns) {
            CsvWriter.CsvWriterRecord row = writer.writeRecord();
            for (long column = 0; column < columns; column++) {
              row.writeField(text(array.type(), elements.read()));
            }
            row.endRecord();
          }
          writer.flush();
        });
  }

  /** Java's own shortest digits are several times faster than those that {@code print} lays out. */
  static String text(ScalarType type, long bits) {
    if (type == ScalarType.BOOL) {
      return bits == 0 ? "0" : "1";
    }
    if (!type.isFloat() || !Double.isFinite(type.decode(bits))) {
      return NumberText.format(type, bits);
    }
    double value = type.decode(bits);
    if (type != ScalarType.F64) {
      String digits = type.format().digits(value);
      // It loads as f64, and rounding twice takes 7.038531E-26 to a neighbour.
      if (type.format().round(Double.parseDouble(digits)) == value) {
        return digits;
      }
    }
    return Double.toString(value);
  }
}
