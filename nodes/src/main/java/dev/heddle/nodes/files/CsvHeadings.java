package dev.heddle.nodes.files;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The lines above a table's first row of numbers. They are skipped, so each must be plainly a
 * title, a note or a header, and not a row with a mistake in it.
 *
 * @param header the last of them, which may name the columns
 * @param first the first row of numbers
 */
record CsvHeadings(@Nullable CsvRow header, CsvRow first) {
  static final int MOST_LINES = 1000;
  static final String HINT = "if that line is a heading or a note, start it with \"# \"";

  /** Such as {@code 12 kg}, {@code $5}, {@code (3)} or {@code #DIV/0!}. */
  private static final Pattern LIKE_A_VALUE =
      Pattern.compile("(?s)[-+(<>~.,\\p{Sc} ]*+\\p{Nd}.*|#\\S*[!?]|#+");

  private static final Pattern ANY_NUMBER = Pattern.compile("(?<![\\p{L}\\p{Nd}_])\\p{Nd}");

  private static final Pattern FRACTION = Pattern.compile("[0-9][.,][0-9]");

  static CsvHeadings read(CsvRows rows) throws IOException {
    CsvRow header = null;
    CsvRow above = null;
    // A line such as "Samples,100" is a note only if a header at least as wide follows it.
    CsvRow doubtful = null;
    int doubtfulWidth = 0;
    CsvRow row = rows.next();
    for (int count = 0; row != null && count <= MOST_LINES; row = rows.next()) {
      if (row.isEmpty() || CsvSeparator.isDeclaration(row)) {
        continue;
      }
      if (!row.hasText()) {
        if (doubtful != null) {
          break;
        }
        CsvHeadings headings = new CsvHeadings(header, row);
        headings.check(above);
        return headings;
      }
      count++;
      if (row.hasNumber() || (row.filled() > 1 && isLikeValues(row))) {
        doubtful = doubtful == null ? row : doubtful;
        doubtfulWidth = Math.max(doubtfulWidth, row.filled());
      } else if (row.filled() >= doubtfulWidth) {
        doubtful = null;
        doubtfulWidth = 0;
      }
      above = header;
      header = row;
    }
    throw noTable(doubtful != null ? doubtful : header, row == null);
  }

  /** Whether the header stands right above the numbers, as a title need not. */
  boolean isAttached() {
    return header != null && header.line() + 1 == first.line();
  }

  private void check(@Nullable CsvRow above) throws Refusal {
    if (header == null) {
      checkNotNumberedColumns();
    } else if (first.filled() == 1 && header.filled() == 1) {
      // In a single column, only its wording tells a heading from a bad value.
      boolean isSecond = above != null && above.line() + 1 == header.line();
      Pattern value = isSecond ? ANY_NUMBER : FRACTION;
      if (isAttached()
          && (isLikeValues(header) || value.matcher(header.cells().get(header.start())).find())) {
        throw header.notNumbers(HINT);
      }
    }
  }

  /** pandas writes {@code ,0,1,2} over columns that have no names. */
  private void checkNotNumberedColumns() throws Refusal {
    List<String> cells = first.cells();
    if (cells.size() > 2
        && first.start() == 1
        && IntStream.range(1, cells.size())
            .allMatch(k -> cells.get(k).equals(Integer.toString(k - 1)))) {
      throw new Refusal(
          "line " + first.line() + " may be a header that numbers the columns, or a row",
          HINT + "; if it is a row, write nan in its first cell");
    }
  }

  private static boolean isLikeValues(CsvRow row) {
    return IntStream.range(0, row.cells().size())
        .filter(column -> row.kinds().get(column) == CsvCell.TEXT)
        .allMatch(column -> LIKE_A_VALUE.matcher(row.cells().get(column)).matches());
  }

  private static Refusal noTable(@Nullable CsvRow culprit, boolean isAtEnd) {
    if (culprit != null && (culprit.hasNumber() || isLikeValues(culprit))) {
      return culprit.notNumbers(
          "a table holds only numbers, between commas, semicolons or tabs; " + HINT);
    }
    return new Refusal(
        "it has no row of numbers" + (isAtEnd ? "" : " after " + MOST_LINES + " lines of text"));
  }
}
