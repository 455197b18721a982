package dev.heddle.nodes.files;

import com.oracle.truffle.api.TruffleFile;
import java.io.IOException;
import java.util.List;

/** What stands between the cells of a file, and whether its first line says so. */
record CsvSeparator(char mark, boolean isDeclared) {
  /** In order of preference. Only a comma also occurs in numbers, so it comes last. */
  private static final String MARKS = "\t;,";

  private static final int SAMPLE_ROWS = 10;

  /** The one that cuts the first lines into the most rows of numbers. */
  static CsvSeparator of(TruffleFile file) throws IOException {
    char best = ',';
    int bestScore = 0;
    for (int k = 0; k < MARKS.length(); k++) {
      char mark = MARKS.charAt(k);
      int score = score(file, mark);
      if (score == Integer.MAX_VALUE) {
        return new CsvSeparator(mark, true);
      }
      if (score > bestScore) {
        best = mark;
        bestScore = score;
      }
    }
    return new CsvSeparator(best, false);
  }

  /** Excel's {@code sep=;}, cut at its own mark. */
  static boolean isDeclaration(CsvRow row) {
    return row.line() == 1 && row.cells().equals(List.of("sep=", ""));
  }

  private static int score(TruffleFile file, char mark) throws IOException {
    int score = 0;
    try (CsvRows rows = new CsvRows(file, mark)) {
      int sampled = 0;
      for (CsvRow row = rows.next(); row != null; row = rows.next()) {
        if (isDeclaration(row)) {
          return Integer.MAX_VALUE;
        }
        if (row.cells().size() > 1 && row.hasNumber()) {
          // Rows with some text count too, so that their error names the right cell.
          score += row.hasText() ? 1 : CsvHeadings.MOST_LINES;
        }
        sampled += row.hasNumber() && !row.hasText() ? 1 : 0;
        if (sampled == SAMPLE_ROWS || row.line() > CsvHeadings.MOST_LINES) {
          break;
        }
      }
    } catch (Refusal e) {
      // Quotes look stray beside the wrong separator. The right one meets a real fault again.
    }
    return score;
  }
}
