package dev.heddle.nodes.library.files;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a table with named columns lies in its file, as the first rows show.
 *
 * @param header the line of its names, or if they are given of its first row
 */
record TableLayout(char separator, CsvRow header, List<CsvRow> rows) {
  private static final int SAMPLED = 300;

  /** In order of preference. The comma and the space also occur inside cells. */
  private static final String MARKS = ";\t,| ";

  /** Without {@code hasHeader}, or with a given {@code skip}, the table starts at the first row. */
  static TableLayout find(CsvFile file, @Nullable Character separator, boolean hasHeader)
      throws IOException {
    List<TableLayout> readings = new ArrayList<>();
    FileRefusal fault = null;
    for (char mark : (separator == null ? MARKS : separator.toString()).toCharArray()) {
      try {
        List<CsvRow> sample = sample(file, mark);
        boolean isDeclared =
            !sample.isEmpty() && sample.getFirst().cells().equals(List.of("sep=", ""));
        TableLayout reading =
            of(
                mark,
                sample.subList(isDeclared ? 1 : 0, sample.size()),
                hasHeader && file.skip() == null);
        if (isDeclared) {
          return reading;
        }
        readings.add(reading);
      } catch (FileRefusal e) {
        fault = fault == null || mark == ',' ? e : fault;
      }
    }
    if (readings.isEmpty()) {
      throw Objects.requireNonNull(fault);
    }
    // A separator that finds the header later would take rows for titles.
    return readings.stream()
        .filter(reading -> readings.size() == 1 || reading.cuts())
        .min(
            Comparator.comparing((TableLayout reading) -> reading.separator == ' ')
                .thenComparing(reading -> !reading.isEven())
                .thenComparingLong(reading -> reading.header.line()))
        .orElse(
            readings.stream()
                .filter(reading -> reading.separator == ',')
                .findFirst()
                .orElse(readings.getFirst()));
  }

  private static List<CsvRow> sample(CsvFile file, char separator) throws IOException {
    List<CsvRow> rows = new ArrayList<>();
    file.read(separator, row -> row.isEmpty() || (rows.add(row) && rows.size() < SAMPLED));
    return rows;
  }

  /** A title fills few cells, and a header most of those that the rows do. */
  private static TableLayout of(char separator, List<CsvRow> sample, boolean mayHaveTitles)
      throws FileRefusal {
    if (sample.isEmpty()) {
      throw new FileRefusal("it has no header and no rows");
    }
    // Of equally common widths, the one that comes first.
    List<CsvRow> usual =
        sample.stream()
            .filter(row -> row.cells().size() > 1 || sample.getLast().cells().size() == 1)
            .collect(
                Collectors.groupingBy(
                    row -> row.cells().size(), LinkedHashMap::new, Collectors.toList()))
            .values()
            .stream()
            .max(Comparator.comparingInt(List::size))
            .orElseThrow();
    List<CsvRow> later = usual.subList(usual.size() / 2, usual.size());
    int start = later.stream().mapToInt(CsvRow::start).min().orElseThrow();
    int end = later.stream().mapToInt(CsvRow::end).max().orElseThrow();
    int first = 0;
    while (mayHaveTitles && first < sample.size() - 1 && isTitle(sample.get(first), start, end)) {
      first++;
    }
    List<CsvRow> rows = sample.subList(first + 1, sample.size());
    // So many lines above a little text are more likely its first rows.
    if (first > rows.size()
        && rows.stream().flatMap(row -> row.kinds().stream()).noneMatch(CsvCell::isNumber)) {
      return of(separator, sample, false);
    }
    return new TableLayout(separator, sample.get(first), rows);
  }

  private static boolean isTitle(CsvRow row, int start, int end) {
    return row.cells().size() < end || (row.end() < end && 2 * row.filled() <= end - start);
  }

  /**
   * Whether the separator makes columns of most rows. Words between spaces need a number among
   * them.
   */
  private boolean cuts() {
    long cut =
        rows.stream()
            .filter(row ->
                row.cells().size() > 1
                    && (separator != ' ' || row.kinds().stream().anyMatch(CsvCell::isNumber)))
            .count();
    return header.cells().size() > 1
        && (2 * cut > rows.size() || (rows.isEmpty() && separator != ' '));
  }

  private boolean isEven() {
    return rows.stream()
        .allMatch(row -> row.cells().size() >= header.end() && row.end() <= header.cells().size());
  }

  /** Refuses a header that may be a row. Years and the like, in even steps, are names. */
  void checkHeader() throws FileRefusal {
    List<CsvCell> kinds = header.kinds();
    List<Integer> numbered =
        IntStream.range(0, kinds.size()).filter(k -> kinds.get(k).isNumber()).boxed().toList();
    double[] values =
        numbered.stream()
            .mapToDouble(k ->
                kinds.get(k) == CsvCell.UNMARKED
                    ? CsvCell.value(header.cells().get(k), '.')
                    : Double.NaN)
            .toArray();
    boolean areSteps =
        kinds.contains(CsvCell.TEXT)
            && values.length >= 2
            && values[1] > values[0]
            && (values.length > 2 || values[1] == values[0] + 1)
            && IntStream.range(2, values.length)
                .allMatch(k -> values[k] - values[k - 1] == values[1] - values[0]);
    if (!numbered.isEmpty() && !areSteps) {
      throw new FileRefusal(
          "%s is a number, so that line may be a row and not the header"
              .formatted(header.describe(numbered.getFirst())),
          "if it is the header, write skip=%s; if there is none, give `names`, or use `load`; if there is one column, write separator=\";\""
              .formatted(header.line() - 1));
    }
  }
}
