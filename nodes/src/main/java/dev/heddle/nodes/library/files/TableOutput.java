package dev.heddle.nodes.library.files;

import com.oracle.truffle.api.TruffleSafepoint;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Sequences;
import dev.heddle.nodes.value.TupleValue;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/**
 * Writes a table under a header, so that {@code load_table} and a spreadsheet read the same cells.
 */
final class TableOutput {
  private TableOutput() {}

  /** A spreadsheet may cut at another separator than the file's, and a reader may trim. */
  private static final class QuotingOfText implements QuoteStrategy {
    @Override
    public boolean quoteValue(int line, int column, String cell) {
      return !cell.strip().equals(cell) || cell.chars().anyMatch(c -> ",;\t|".indexOf(c) >= 0);
    }

    @Override
    public boolean quoteEmpty(int line, int column) {
      return true;
    }
  }

  static void write(RecordValue table, char separator, OutputStream out) throws IOException {
    List<LongFunction<String>> columns = new ArrayList<>();
    for (String name : table.names()) {
      columns.add(cells(name, table.field(name)));
    }
    // Without this mark, Excel takes the bytes for another encoding.
    if (!isAscii(table)) {
      out.write("\uFEFF".getBytes(StandardCharsets.UTF_8));
    }
    CsvWriter writer =
        CsvWriter.builder()
            .fieldSeparator(separator)
            .lineDelimiter(LineDelimiter.LF)
            .quoteStrategy(new QuotingOfText())
            .build(out);
    writer.writeRecord(table.names().stream().map(SpreadsheetText::guarded).toList());
    for (long row = 0; row < Sequences.count(table); row++) {
      TruffleSafepoint.poll(null);
      CsvWriter.CsvWriterRecord line = writer.writeRecord();
      for (LongFunction<String> column : columns) {
        line.writeField(column.apply(row));
      }
      line.endRecord();
    }
    writer.flush();
  }

  private static boolean isAscii(RecordValue table) {
    Stream<Object> cells =
        Stream.of(table.values())
            .flatMap(column ->
                column instanceof TupleValue texts ? Stream.of(texts.elements()) : Stream.empty());
    return Stream.concat(table.names().stream(), cells)
        .allMatch(text -> ((String) text).chars().allMatch(c -> c < 128));
  }

  private static LongFunction<String> cells(String name, Object column) throws FileRefusal {
    if (column instanceof TupleValue texts) {
      return row -> SpreadsheetText.guarded((String) texts.elements()[(int) row]);
    }
    if (!(column instanceof ArrayValue array && array.data().rank() == 1)) {
      throw new FileRefusal(
          "a cell holds one real number, but the column "
              + FileRefusal.quote(name)
              + " is complex or has more axes",
          "give each part a column of its own, or save the table as .npz");
    }
    NdArray data = array.data();
    return row -> {
      long bits = data.load(data.offset() + row * data.stride(0));
      return data.type() == ScalarType.BOOL
          ? Boolean.toString(bits != 0)
          : CsvOutput.text(data.type(), bits);
    };
  }
}
