package dev.heddle.nodes.library.files;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.TupleValue;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Collects one column of a table, in the narrowest of bool, i64, f64 and text that holds its cells.
 */
final class TableColumn {
  private static final int CHUNK = 1 << 14;
  private static final int MOST_SHARED_TEXTS = 1 << 12;
  private static final int MOST_EXACT_DIGITS = 15;
  private static final double[] POWERS_OF_TEN =
      DoubleStream.iterate(1, power -> 10 * power).limit(MOST_EXACT_DIGITS).toArray();
  private static final Pattern THOUSANDS = Pattern.compile("[., \u2009'\u2019]");
  private static final Pattern INTEGER = Pattern.compile("[+-]?[0-9]{1,19}");

  /** For each way to write a number, and for text, where the first such cell is. */
  final Map<CsvCell, String> examples = new EnumMap<>(CsvCell.class);

  long numbers;
  long words;
  long truths;
  long gaps;

  /** The first integer that f64 cannot hold. */
  @Nullable String rounded;

  private final int position;
  private final char decimalMark;
  private final boolean isText;
  private final List<long[]> chunks = new ArrayList<>();
  private final List<String> texts = new ArrayList<>();
  private final Map<String, String> shared = new HashMap<>();
  private long[] chunk = {};
  private int filled;
  private boolean isWhole = true;
  private boolean hasClearMark;

  /** Unless it {@code isText}, it only counts any text, and must then be read again. */
  TableColumn(int position, char decimalMark, boolean isText) {
    this.position = position;
    this.decimalMark = decimalMark;
    this.isText = isText;
  }

  void add(char[] buffer, int from, int to, boolean isQuoted, long line) {
    if (isText) {
      String cell = new String(buffer, from, to - from);
      addText(isQuoted ? cell : cell.strip(), line);
    } else if (!addPlain(buffer, from, to, line)) {
      String cell = new String(buffer, from, to - from);
      if (cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false")) {
        truths++;
        addFloat(cell.length() == "true".length() ? 1 : 0);
      } else {
        addAny(CsvCell.tidy(cell), line);
      }
    }
  }

  private void addText(String cell, long line) {
    String text = shared.get(cell);
    if (text == null) {
      if (cell.indexOf('\uFFFD') >= 0) {
        throw HeddleError.value(describe(cell, line) + " is not UTF-8 text")
            .withHint("save the file as UTF-8");
      }
      text = SpreadsheetText.unguarded(cell);
      if (shared.size() < MOST_SHARED_TEXTS) {
        shared.put(cell, text);
      }
    }
    texts.add(text);
  }

  /** Takes digits with at most one mark, as nearly every cell is, without making a string. */
  private boolean addPlain(char[] buffer, int from, int to, long line) {
    int first = from < to && buffer[from] == '-' ? from + 1 : from;
    int mark = -1;
    long digits = 0;
    for (int at = first; at < to; at++) {
      int digit = buffer[at] - '0';
      if (digit >= 0 && digit <= 9) {
        digits = 10 * digits + digit;
      } else if (buffer[at] == decimalMark && mark < 0 && at > first && at < to - 1) {
        mark = at;
      } else {
        return false;
      }
    }
    if (mark < 0) {
      if (to == first || to - first > MOST_EXACT_DIGITS || (digits == 0 && first > from)) {
        return false;
      }
      addWhole(first > from ? -digits : digits);
      return true;
    }
    if (!hasClearMark) {
      boolean isUnclear = to - mark == 4 && mark - first <= 3 && buffer[first] != '0';
      if (!isUnclear
          || !examples.containsKey(
              decimalMark == '.' ? CsvCell.UNCLEAR_POINT : CsvCell.UNCLEAR_COMMA)) {
        hasClearMark = !isUnclear;
        note(
            CsvCell.of(new String(buffer, from, to - from)),
            new String(buffer, from, to - from),
            line);
      }
    }
    numbers++;
    if (to - first <= MOST_EXACT_DIGITS) {
      // Both are exact, so the quotient is rounded once.
      double size = (double) digits / POWERS_OF_TEN[to - mark - 1];
      addFloat(first > from ? -size : size);
    } else {
      buffer[mark] = '.';
      addFloat(JavaDoubleParser.parseDouble(buffer, from, to - from));
    }
    return true;
  }

  private void addAny(String cell, long line) {
    CsvCell kind = CsvCell.of(cell);
    note(kind, cell, line);
    if (kind == CsvCell.TEXT) {
      words++;
      return;
    }
    boolean isInteger = kind.isNumber() && cell.indexOf(decimalMark) < 0;
    String bare = isInteger ? THOUSANDS.matcher(cell).replaceAll("") : "";
    double value = CsvCell.value(cell, decimalMark);
    if (rounded == null && CsvInput.isRounded(bare, value)) {
      rounded = describe(cell, line);
    }
    if (INTEGER.matcher(bare).matches() && new BigInteger(bare).bitLength() < Long.SIZE) {
      addWhole(Long.parseLong(bare));
      return;
    }
    if (kind == CsvCell.MISSING) {
      gaps++;
    } else if (kind == CsvCell.WORD && Double.isFinite(value)) {
      truths++;
    } else {
      numbers++;
    }
    addFloat(value);
  }

  private void note(CsvCell kind, String cell, long line) {
    if (!examples.containsKey(kind)) {
      examples.put(kind, describe(cell, line));
    }
  }

  private String describe(String cell, long line) {
    return FileRefusal.quote(cell) + " in line " + line + ", column " + (position + 1);
  }

  private void addWhole(long value) {
    numbers++;
    append(isWhole ? value : Double.doubleToRawLongBits((double) value));
  }

  private void addFloat(double value) {
    if (isWhole) {
      isWhole = false;
      chunks.forEach(
          earlier -> Arrays.setAll(earlier, k -> Double.doubleToRawLongBits((double) earlier[k])));
    }
    append(Double.doubleToRawLongBits(value));
  }

  private void append(long bits) {
    if (filled == chunk.length) {
      // A wide table has many short columns.
      chunk = new long[Math.clamp(2L * chunk.length, 8, CHUNK)];
      chunks.add(chunk);
      filled = 0;
    }
    chunk[filled++] = bits;
  }

  boolean isText() {
    return isText || words > 0 || (truths > 0 && numbers > 0);
  }

  boolean isBlank() {
    return !isText() && numbers + truths == 0;
  }

  ScalarType type() {
    return truths > 0 && gaps == 0
        ? ScalarType.BOOL
        : isWhole && numbers > 0 ? ScalarType.I64 : ScalarType.F64;
  }

  Object value() {
    if (isText) {
      return new TupleValue(texts.toArray());
    }
    NdArray array = NdArray.unfilled(type(), numbers + truths + gaps);
    long done = 0;
    for (long[] each : chunks) {
      long[] own = each.length <= array.size() - done ? each : Arrays.copyOf(each, filled);
      array.storeRun(
          done,
          array.type() == ScalarType.BOOL ? LongStream.of(own).map(Long::signum).toArray() : own);
      done += own.length;
    }
    return new ArrayValue(array);
  }
}
