package dev.heddle.nodes.files;

import com.oracle.truffle.api.TruffleFile;
import dev.heddle.language.diagnostic.Wording;
import java.io.IOException;
import java.util.regex.Pattern;

/**
 * Where a file's numbers are and how they are written, from a pass that checks every line.
 *
 * @param start the first column; empty ones at either side are a spreadsheet's margins
 * @param end the column after the last
 * @param firstGap the first empty line between two rows, or 0
 */
record CsvLayout(
    char separator,
    char decimalMark,
    long firstLine,
    long rows,
    int start,
    int end,
    long firstGap) {
  private static final Pattern HALVES = Pattern.compile("[+-]?[0-9]+,[0-9]+([eE][+-]?[0-9]+)?");

  static CsvLayout of(TruffleFile file) throws IOException {
    CsvSeparator separator = CsvSeparator.of(file);
    try (CsvRows rows = new CsvRows(file, separator.mark())) {
      CsvHeadings headings = CsvHeadings.read(rows);
      Survey survey = new Survey(headings, separator);
      for (CsvRow row = headings.first(); row != null; row = rows.next()) {
        survey.see(row);
      }
      return survey.finish();
    }
  }

  /** What is known of the rows so far. */
  private static final class Survey {
    private final CsvHeadings headings;
    private final CsvSeparator separator;
    private final CsvDecimals decimals = new CsvDecimals();
    private CsvRow shortest;
    private CsvRow widest;
    private int start = Integer.MAX_VALUE;
    private long rows;
    private long firstEmptyLine;
    private long firstGap;

    /** Whether a heading of one cell stands over lines that may each be one number. */
    private boolean mayBeOneColumn;

    Survey(CsvHeadings headings, CsvSeparator separator) {
      this.headings = headings;
      this.separator = separator;
      shortest = headings.first();
      widest = headings.first();
      CsvRow header = headings.header();
      mayBeOneColumn =
          separator.equals(new CsvSeparator(',', false))
              && header != null
              && headings.isAttached()
              && header.cells().size() == 1;
    }

    void see(CsvRow row) throws Refusal {
      if (row.isEmpty()) {
        firstEmptyLine = firstEmptyLine == 0 ? row.line() : firstEmptyLine;
        return;
      }
      if (row.hasText()) {
        throw row.notNumbers(CsvHeadings.HINT);
      }
      rows++;
      firstGap = firstEmptyLine;
      decimals.see(row);
      start = Math.min(start, row.start());
      mayBeOneColumn =
          mayBeOneColumn
              && (row.cells().size() == 1
                  || HALVES.matcher(String.join(",", row.cells())).matches());
      // A row may end in more separators than another, but may not lack a cell that another fills.
      if (row.cells().size() < widest.end()) {
        throw ragged(row, widest);
      }
      if (row.end() > shortest.cells().size()) {
        throw ragged(row, shortest);
      }
      shortest = row.cells().size() < shortest.cells().size() ? row : shortest;
      widest = row.end() > widest.end() ? row : widest;
    }

    CsvLayout finish() throws Refusal {
      int end = Math.max(1, widest.end());
      if (mayBeOneColumn && end == 2) {
        throw twoColumnsOrOne(widest);
      }
      CsvRow header = headings.header();
      if (header != null && header.filled() > 1) {
        if (header.cells().size() >= end && header.end() <= shortest.cells().size()) {
          // A column that has a name counts even if it is empty.
          start = Math.min(start, header.start());
          end = Math.max(end, header.end());
        } else if (headings.isAttached()) {
          throw new Refusal(
              counts(header.cells().size() < end ? widest : shortest, header),
              "if line " + header.line() + " is a title, start it with \"# \"");
        }
      }
      return new CsvLayout(
          separator.mark(),
          decimals.mark(separator.mark()),
          headings.first().line(),
          rows,
          Math.min(start, end - 1),
          end,
          firstGap);
    }

    private Refusal ragged(CsvRow row, CsvRow other) {
      return mayBeOneColumn
          ? twoColumnsOrOne(row.cells().size() == 2 ? row : other)
          : new Refusal(counts(row, other));
    }

    private static String counts(CsvRow row, CsvRow other) {
      return "line %s has %s, but line %s has %s"
          .formatted(
              row.line(),
              Wording.count(row.cells().size(), "cell"),
              other.line(),
              other.cells().size());
    }

    private static Refusal twoColumnsOrOne(CsvRow row) {
      return new Refusal(
          Refusal.quote(String.join(",", row.cells()))
              + " in line "
              + row.line()
              + " may be two cells, or one number with a decimal comma",
          "start the file with the line \"sep=,\" for two cells, or \"sep=;\" for one");
    }
  }
}
