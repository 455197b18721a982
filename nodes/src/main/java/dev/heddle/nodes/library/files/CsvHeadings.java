package dev.heddle.nodes.library.files;

import java.util.List;
import java.util.regex.Pattern;

/** The lines of text above a table. They are skipped, so none may be a row with a mistake in it. */
final class CsvHeadings {
  private static final int MOST_LINES = 1000;

  /** Such as {@code 12 kg}, {@code $5}, {@code (3)} or {@code #DIV/0!}. */
  private static final Pattern LIKE_A_VALUE =
      Pattern.compile("(?s)[-+(<>~.,\\p{Sc}\\h]*+\\p{Nd}.*|#\\S*[!?]|##+");

  private static final Pattern ANY_NUMBER = Pattern.compile("(?<![\\p{L}\\p{Nd}_])\\p{Nd}");
  private static final Pattern FRACTION = Pattern.compile("\\d[.,]\\d");

  CsvRow last = CsvRow.NONE;

  /** The line whose first number stands furthest left, in the column {@code leftmost}. */
  CsvRow numbered = CsvRow.NONE;

  private int leftmost = Integer.MAX_VALUE;

  /** How many cells the line right above the last fills. */
  private int filledAbove;

  private int count;

  void see(CsvRow row, List<CsvCell> kinds) throws FileRefusal {
    if (++count > MOST_LINES) {
      throw noTable(" after " + MOST_LINES + " lines of text");
    }
    filledAbove = last.line() == row.line() - 1 ? last.filled() : 0;
    last = row;
    for (int column = 0; column < Math.min(kinds.size(), leftmost); column++) {
      if (kinds.get(column).isNumber() || (kinds.get(column) == CsvCell.WORD && filledAbove > 1)) {
        numbered = row;
        leftmost = column;
      }
    }
  }

  FileRefusal noTable(String where) {
    CsvRow example = numbered.exists() ? numbered : last;
    return new FileRefusal(
        "it has no row of numbers" + where + (count == 0 ? "" : ": " + example.describeText()),
        "`load_table` reads columns of text; `load` takes only numbers, between commas, semicolons, tabs, spaces or a `separator`");
  }

  /** Refuses a line that may belong to the table, whose columns end before {@code end}. */
  void check(CsvRow first, int end) throws FileRefusal {
    if (leftmost < end || (count > 0 && isLastLikeARow(first))) {
      throw new FileRefusal(
          (leftmost < end ? numbered : last).describeText()
              + ", so that line is a heading or a row with a mistake",
          "if the table starts at line %s, write skip=%s; `load_table` reads columns of text"
              .formatted(first.line(), first.line() - 1));
    }
  }

  private boolean isLastLikeARow(CsvRow first) {
    boolean isAttached = last.line() == first.line() - 1;
    boolean isLikeValues =
        last.cells().stream()
            .allMatch(
                cell -> CsvCell.of(cell) != CsvCell.TEXT || LIKE_A_VALUE.matcher(cell).matches());
    if (isAttached && last.filled() == 1 && first.filled() <= 1) {
      // In a single column, only its wording tells a heading from a bad value.
      Pattern value = filledAbove > 0 ? ANY_NUMBER : FRACTION;
      return isLikeValues || value.matcher(last.cells().get(last.start())).find();
    }
    return (isLikeValues && (last.filled() > 1 || (filledAbove > 1 && last.cells().size() > 1)))
        || (isAttached && last.kinds().stream().anyMatch(CsvCell::isNumber));
  }
}
