package dev.heddle.nodes.files;

import com.oracle.truffle.api.TruffleFile;
import com.oracle.truffle.api.TruffleSafepoint;
import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rows of a file as FastCSV cuts them, without comments. */
final class CsvRows implements Closeable {
  private static final int MOST_COLUMNS = 1 << 20;
  private static final int LONGEST_CELL = 1 << 16;

  private final Cells cells = new Cells();
  private final InputStream in;
  private final Iterator<CsvRow> rows;

  CsvRows(TruffleFile file, char separator) throws IOException {
    in = file.newInputStream();
    rows =
        CsvReader.builder()
            .fieldSeparator(separator)
            .detectBomHeader(true)
            .skipEmptyLines(false)
            .allowExtraFields(true)
            .allowMissingFields(true)
            .trimWhitespacesAroundQuotes(true)
            .maxBufferSize(LONGEST_CELL)
            .build(cells, in)
            .iterator();
  }

  /** Null at the end. */
  @Nullable CsvRow next() throws IOException {
    try {
      while (rows.hasNext()) {
        TruffleSafepoint.poll(null);
        CsvRow row = rows.next();
        if (!row.isComment()) {
          return row;
        }
      }
      return null;
    } catch (UncheckedIOException e) {
      throw Objects.requireNonNull(e.getCause());
    } catch (CsvParseException e) {
      throw cells.refusal();
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /** Collects one row at a time. */
  private static final class Cells extends AbstractBaseCsvCallbackHandler<CsvRow> {
    private final List<String> texts = new ArrayList<>();
    private final List<CsvCell> kinds = new ArrayList<>();
    private boolean isQuoted;

    @Override
    protected void handleBegin(long line) {
      texts.clear();
      kinds.clear();
      isQuoted = false;
    }

    @Override
    protected void handleField(int column, char[] buffer, int offset, int length, boolean quoted) {
      if (column == MOST_COLUMNS) {
        throw new CsvParseException("too many columns");
      }
      String text = CsvCell.tidy(new String(buffer, offset, length));
      texts.add(text);
      kinds.add(CsvCell.of(text));
      isQuoted |= quoted;
    }

    @Override
    protected void handleEmpty() {
      handleField(0, new char[0], 0, 0, false);
    }

    @Override
    protected CsvRow buildRecord() {
      return new CsvRow(getStartingLineNumber(), List.copyOf(texts), List.copyOf(kinds), isQuoted);
    }

    Refusal refusal() {
      String line = "line " + getStartingLineNumber();
      return new Refusal(
          texts.size() == MOST_COLUMNS
              ? line + " has more than " + MOST_COLUMNS + " cells"
              : line
                  + " has a stray quote, or a cell of more than "
                  + LONGEST_CELL
                  + " characters");
    }
  }
}
