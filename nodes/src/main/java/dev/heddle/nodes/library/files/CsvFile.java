package dev.heddle.nodes.library.files;

import com.oracle.truffle.api.TruffleFile;
import com.oracle.truffle.api.TruffleSafepoint;
import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A file that FastCSV decodes and cuts into rows, after its first {@code skip} lines. */
record CsvFile(TruffleFile file, @Nullable Integer skip) {
  private static final int MOST_COLUMNS = 1 << 20;
  private static final int LONGEST_CELL = 1 << 16;

  /** Takes a row, and says whether it wants another. */
  interface Visitor {
    boolean visit(CsvRow row) throws FileRefusal;
  }

  /** Leaves out comments. A space as the separator means any run of spaces and tabs. */
  void read(char separator, Visitor visitor) throws IOException {
    Cutter cutter = new Cutter(separator);
    try (InputStream in = file.newInputStream()) {
      CsvReader<CsvRow> rows =
          dialect(separator).commentStrategy(CommentStrategy.READ).build(cutter, in);
      rows.skipLines(Objects.requireNonNullElse(skip, 0));
      for (CsvRow row : rows) {
        TruffleSafepoint.poll(null);
        boolean isComment = row.cells().isEmpty() || row.cells().getFirst().startsWith("# ");
        if (!isComment && !visitor.visit(row)) {
          return;
        }
      }
    } catch (UncheckedIOException e) {
      throw Objects.requireNonNull(e.getCause());
    } catch (CsvParseException e) {
      throw new FileRefusal(
          cutter.line == 0 ? "it has fewer lines than skip=" + skip : cutter.fault());
    }
  }

  static CsvReader.CsvReaderBuilder dialect(char separator) {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .detectBomHeader(true)
        .skipEmptyLines(false)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .trimWhitespacesAroundQuotes(separator != ' ')
        .maxBufferSize(LONGEST_CELL);
  }

  static String strayQuote(long line) {
    return "line %s has a stray quote, or a cell of more than %s characters"
        .formatted(line, LONGEST_CELL);
  }

  /** Collects one row at a time. */
  private static final class Cutter extends AbstractBaseCsvCallbackHandler<CsvRow> {
    private final char separator;
    private final List<String> cells = new ArrayList<>();
    private long line;
    private boolean isQuoted;
    private boolean isSpaced;

    Cutter(char separator) {
      this.separator = separator;
    }

    @Override
    protected void handleBegin(long start) {
      line = start;
      cells.clear();
      isQuoted = false;
      isSpaced = false;
    }

    @Override
    protected void handleField(int column, char[] buffer, int offset, int length, boolean quoted) {
      String text = new String(buffer, offset, length);
      isQuoted |= quoted;
      isSpaced |= !quoted && text.stripLeading().contains(" ");
      boolean isRun = separator == ' ' && !quoted;
      for (String cell : isRun ? text.split("\t", -1) : new String[] {text}) {
        if (!isRun || !cell.isEmpty()) {
          cells.add(CsvCell.tidy(cell));
        }
      }
      if (cells.size() > MOST_COLUMNS) {
        throw new CsvParseException("too many columns");
      }
    }

    /** Only a space after the {@code #} makes a comment: {@code #N/A} is a cell. */
    @Override
    protected void handleComment(char[] buffer, int offset, int length) {
      if (length > 0 && !Character.isWhitespace(buffer[offset])) {
        String text = "#" + new String(buffer, offset, length);
        CsvRow row = dialect(separator).ofSingleCsvRecord(new Cutter(separator), text);
        cells.addAll(row.cells());
        isSpaced = row.isSpaced();
      }
    }

    @Override
    protected void handleEmpty() {
      cells.add("");
    }

    @Override
    protected CsvRow buildRecord() {
      return new CsvRow(line, List.copyOf(cells), isQuoted, isSpaced);
    }

    String fault() {
      return cells.size() > MOST_COLUMNS
          ? "line %s has more than %s cells".formatted(line, MOST_COLUMNS)
          : strayQuote(line);
    }
  }
}
