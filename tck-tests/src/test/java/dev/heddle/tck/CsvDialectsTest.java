package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;
import org.junit.jupiter.api.Test;

/** Random tables in many dialects: each loads equal, or is refused. */
class CsvDialectsTest extends InFolder {
  private static final int TABLES = Integer.getInteger("heddle.tables", 1000);

  @Test
  void aTableLoadsEqualOrIsRefusedForAReason() throws IOException {
    int refused = 0;
    for (int seed = 0; seed < TABLES; seed++) {
      Table table = new Table(new SplittableRandom(seed));
      Files.write(folder.resolve("a.csv"), table.bytes());
      if (!loadsEqual(table, "")) {
        refused++;
        assertTrue(table.mayHaveTwoReadings || table.mayHideItsMark, "refused:\n" + table.lines);
      }
      String options = ", separator=\"%s\", skip=%s".formatted(table.option(), table.titles);
      assertTrue(loadsEqual(table, options) || table.mayHideItsMark, options + "\n" + table.lines);
    }
    assertTrue(refused > TABLES / 100 && refused < TABLES / 4, refused + " were refused");
  }

  @Test
  void aRowWithAWordAndANumberIsNeverDropped() throws IOException {
    for (int seed = 0; seed < TABLES; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      Table table = new Table(random);
      if (table.columns > 1) {
        // The second line would be a fine header, were it not for the first.
        int at = table.lines.size() - random.nextInt(table.rows + 1);
        table.lines.add(at, table.join(table.cells(k -> k == 1 ? "7" : "oak")));
        table.lines.add(at + 1, table.join(table.cells(k -> "elm")));
        Files.write(folder.resolve("a.csv"), table.bytes());
        assertFalse(heddle.loads("a.csv"), table.lines.toString());
      }
    }
  }

  @Test
  void whatSaveWritesIsColumns() {
    Value roundTrip =
        heddle.eval(
            """
            fn round_trip(seed, rows, columns, scale) {
              a = tabulate((rows, columns), (i, j) => floor(random(seed, i * columns + j) * 2000))
              same = true
              for b in (i64(a), a / scale) {
                save("a.csv", b)
                c = load("a.csv")
                same = same and len(c) == rows and all(reshape(c, b.shape) == b)
              }
              return same
            }
            round_trip
            """);
    for (int seed = 0; seed < TABLES / 20; seed++) {
      int scale = seed % 5 == 0 ? 1000 : 8;
      assertTrue(roundTrip.execute(seed, 1 + seed % 3, 1 + seed % 4, scale).asBoolean(), "" + seed);
    }
  }

  /** False if the file is refused. */
  private boolean loadsEqual(Table table, String options) {
    Value loaded;
    try {
      loaded = heddle.eval("a = load(\"a.csv\"" + options + ")\nreshape(a, -1)");
    } catch (PolyglotException e) {
      assertTrue(
          e.getMessage().matches("cannot load \"a.csv\": .*line \\d.*"), e + "\n" + table.lines);
      return false;
    }
    assertArrayEquals(table.values, loaded.as(double[].class), options + table.lines);
    assertEquals(table.rows, heddle.eval("len(a)").asInt(), options + table.lines);
    return true;
  }

  /** A table and its text. Numbers are small, since those are the easiest to misread. */
  private static final class Table {
    final int rows;
    final int columns;
    final double[] values;
    final List<String> lines = new ArrayList<>();
    final int titles;
    final boolean mayHaveTwoReadings;

    /** Whether it has 1.234 between semicolons, or 1,234 elsewhere. */
    boolean mayHideItsMark;

    private final SplittableRandom random;
    private final String separator;
    private final String decimalMark;
    private final String thousands;
    private final boolean isSpaced;
    private final boolean quotesAll;
    private final String trailer;

    Table(SplittableRandom random) {
      this.random = random;
      rows = 1 + random.nextInt(4);
      columns = 1 + random.nextInt(4);
      values = new double[rows * columns];
      separator = pick(",", ",", ", ", ";", "\t", " ", " ", "   ", " \t");
      isSpaced = separator.startsWith(" ");
      decimalMark = pick(".", ".", ",");
      // Between spaces, quotes may not touch a tab.
      boolean mayQuote = !separator.equals(" \t");
      String space = mayQuote ? " " : "\u202f";
      thousands = pick("", "", "", "", space, "\u00a0", "'", decimalMark.equals(".") ? "," : ".");
      quotesAll = random.nextInt(8) == 0 && mayQuote;
      trailer = columns > 1 && random.nextInt(6) == 0 ? separator : "";

      String title = pick("", "", "", "Results", "First run in May", "Run 2", "# made by 3, \"4\"");
      if (!title.isEmpty()) {
        lines.add(title);
        if (random.nextBoolean()) {
          lines.add("");
        }
      }
      titles = lines.size();
      boolean hasHeader = random.nextBoolean();
      if (hasHeader) {
        String name = pick("x", "t\u00b0", "mean" + space + "depth");
        lines.add(join(cells(k -> written(name + (char) ('a' + k)))));
      }
      String missing =
          pick("nan", "NA", "?", "None", "#N/A", "NULL", hasHeader && !isSpaced ? "" : "NaN");
      int digits = random.nextInt(5);
      boolean hasGaps = random.nextInt(3) == 0;
      for (int row = 0; row < rows; row++) {
        // A row with no cell filled is an empty line.
        int filled = missing.isEmpty() ? random.nextInt(columns) : -1;
        List<String> cells = new ArrayList<>();
        for (int k = 0; k < columns; k++) {
          values[row * columns + k] = Double.NaN;
          boolean isMissing = hasGaps && k != filled && random.nextInt(3) == 0;
          String cell = isMissing ? missing : number(row * columns + k, digits);
          // Without a header, 1,5 is what `save` writes for two columns.
          boolean needsQuotes = columns == 1 && !hasHeader && cell.contains(",");
          cells.add(needsQuotes ? '"' + cell + '"' : written(cell));
        }
        lines.add(join(cells));
      }
      List<String> body = lines.subList(lines.size() - rows, lines.size());
      boolean isNamed = hasHeader && columns > 1 && !isSpaced;
      boolean isUnderTitle = !hasHeader && titles == 1 && !title.startsWith("#");
      // A number in a title; 1 100.5; and 1,5 under a heading of one cell.
      mayHaveTwoReadings =
          (title.equals("Run 2") && (isSpaced || columns == 1))
              || (!isNamed && body.stream().anyMatch(line -> line.matches(".*\\d \\d{3}(\\D.*)?")))
              || (!isNamed
                  && (hasHeader || isUnderTitle)
                  && body.stream().allMatch(line -> line.matches("[^ \t;]*"))
                  && body.stream().anyMatch(line -> line.contains(",")));
    }

    /** What {@code separator=} must be. */
    String option() {
      return columns == 1
          ? (decimalMark.equals(",") || thousands.equals(",") ? ";" : ",")
          : separator.substring(0, 1).replace("\t", "\\t");
    }

    List<String> cells(IntFunction<String> cell) {
      return IntStream.range(0, columns).mapToObj(cell).toList();
    }

    String join(List<String> cells) {
      return String.join(separator, cells) + trailer;
    }

    byte[] bytes() {
      String end = pick("\n", "\n", "\r\n", "\r");
      String text = String.join(end, lines) + pick("", end, end, end + end);
      return random.nextInt(8) == 0
          ? ("\ufeff" + text)
              .getBytes(
                  random.nextBoolean() ? StandardCharsets.UTF_16LE : StandardCharsets.UTF_16BE)
          : (pick("", "", "", "\ufeff") + text).getBytes(StandardCharsets.UTF_8);
    }

    private String number(int index, int digits) {
      if (random.nextInt(20) == 0) {
        values[index] = random.nextInt(2);
        return values[index] == 1 ? pick("True", "TRUE") : pick("False", "false");
      }
      // Nothing tells a file of whole numbers such as 1.234 from one of fractions.
      int scale = digits == 0 && thousands.matches("[.,]") ? 1 : digits;
      long bound = (long) Math.pow(10, scale + 1 + random.nextInt(random.nextBoolean() ? 3 : 7));
      BigDecimal number = BigDecimal.valueOf(random.nextLong(-bound / 8, bound), scale);
      values[index] = number.doubleValue();
      String text =
          String.format(
                  Locale.ROOT, random.nextInt(12) == 0 ? "%.14e" : "%,." + scale + "f", number)
              .replace(",", "_")
              .replace(".", decimalMark)
              .replace("_", thousands);
      mayHideItsMark |=
          text.matches("-?[1-9]\\d{0,2}[.,]\\d{3}")
              && (separator.equals(";") && columns > 1
                  ? decimalMark.equals(".")
                  : decimalMark.equals(",") || (columns == 1 && thousands.equals(",")));
      return text;
    }

    private String written(String cell) {
      boolean isCut = columns > 1 && cell.contains(separator.substring(0, 1));
      return quotesAll || isCut ? '"' + cell + '"' : cell;
    }

    private String pick(String... choices) {
      return choices[random.nextInt(choices.length)];
    }
  }
}
