package dev.heddle.nodes.library.files;

import com.oracle.truffle.api.TruffleSafepoint;
import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/** Hands each cell of a file to its column, in one pass that makes no object for a number. */
final class TableRows extends AbstractBaseCsvCallbackHandler<Boolean> {
  private static final char[] NOTHING = {};

  private final char separator;
  private final long firstLine;
  private final int named;
  private final TableColumn[] columns;
  private long line;
  private int cells;
  private int added;
  private boolean isSkipped;

  /** How many rows it has read. */
  long count;

  /** The first empty line between two rows, or 0. */
  long firstGap;

  private long firstEmpty;

  /** A row must have the first {@code named} cells. */
  TableRows(char separator, long firstLine, int named, TableColumn[] columns) {
    this.separator = separator;
    this.firstLine = firstLine;
    this.named = named;
    this.columns = columns;
  }

  void read(CsvFile file) throws IOException {
    try (InputStream in = file.file().newInputStream()) {
      CsvReader<Boolean> rows = CsvFile.dialect(separator).build(this, in);
      rows.skipLines(Objects.requireNonNullElse(file.skip(), 0));
      rows.forEach(_ -> TruffleSafepoint.poll(null));
    } catch (UncheckedIOException e) {
      throw Objects.requireNonNull(e.getCause());
    } catch (CsvParseException e) {
      if (e.getCause() instanceof HeddleError own) {
        throw own;
      }
      throw new FileRefusal(CsvFile.strayQuote(line));
    }
  }

  @Override
  protected void handleBegin(long start) {
    line = start;
    cells = 0;
    added = 0;
    isSkipped = start < firstLine;
  }

  @Override
  protected void handleField(int column, char[] buffer, int offset, int length, boolean quoted) {
    int end = offset + length;
    isSkipped |=
        column == 0
            && !quoted
            && length > 0
            && buffer[offset] == '#'
            && (length == 1 ? separator == ' ' : buffer[offset + 1] == ' ');
    if (isSkipped) {
      return;
    }
    if (separator != ' ' || quoted) {
      take(buffer, offset, end, quoted);
      return;
    }
    for (int from = offset, at = offset; at <= end; at++) {
      if (at == end || buffer[at] == '\t') {
        if (at > from) {
          take(buffer, from, at, false);
        }
        from = at + 1;
      }
    }
  }

  /** Empty cells wait, since a row of nothing else does not count. */
  private void take(char[] buffer, int from, int to, boolean quoted) {
    int column = cells++;
    while (!quoted && from < to && buffer[from] <= ' ') {
      from++;
    }
    while (!quoted && from < to && buffer[to - 1] <= ' ') {
      to--;
    }
    if (from == to && !(quoted && columns.length == 1 && column == 0)) {
      return;
    }
    if (column >= columns.length) {
      throw misfit("a value in column " + (column + 1));
    }
    fillUpTo(column);
    columns[added++].add(buffer, from, to, quoted, line);
  }

  private void fillUpTo(int column) {
    while (added < column) {
      columns[added++].add(NOTHING, 0, 0, false, line);
    }
  }

  private HeddleError misfit(String found) {
    return HeddleError.value(
            "line "
                + line
                + " has "
                + found
                + ", but the table has "
                + Wording.count(named, "column"))
        .withHint(
            "quote a cell that holds the separator, start a note with \"# \", or give `separator` or `skip`");
  }

  @Override
  protected Boolean buildRecord() {
    if (added == 0) {
      firstEmpty = firstEmpty == 0 && count > 0 && !isSkipped ? line : firstEmpty;
      return false;
    }
    if (cells < named) {
      throw misfit(Wording.count(cells, "cell"));
    }
    fillUpTo(columns.length);
    firstGap = firstEmpty;
    count++;
    return true;
  }
}
