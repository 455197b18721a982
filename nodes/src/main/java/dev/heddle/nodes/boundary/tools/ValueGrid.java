package dev.heddle.nodes.boundary.tools;

import dev.heddle.language.array.NdArray;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.Display;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Sequences;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * An array or a table as rows of text, for a notebook. Only the elements that are shown are read.
 *
 * @param rows the columns' headings come first, and each row starts with its own
 */
record ValueGrid(String caption, List<List<String>> rows) {
  private static final int SHOWN_WHOLE = 20;
  private static final int SHOWN_AT_ENDS = 5;
  private static final int LONGEST_TEXT = 200;
  private static final long GAP = -1;

  /** White space that a browser would not show as it is. */
  private static final Pattern COLLAPSED = Pattern.compile("^ | $| {2}|[\\t\\n]");

  /** Empty for other values, and for an array without elements. */
  static Optional<ValueGrid> of(Object value) {
    return switch (value) {
      case RecordValue table when table.isTable() -> Optional.of(ofTable(table));
      case ArrayValue array -> ofArray(array, array.data().type().toString(), array.data());
      case ComplexValue complex when complex.real() instanceof ArrayValue real ->
          ofArray(complex, complex.type().toString(), real.data());
      default -> Optional.empty();
    };
  }

  private static ValueGrid ofTable(RecordValue table) {
    long count = Sequences.count(table);
    int width = table.names().size();
    List<List<String>> rows = new ArrayList<>();
    rows.add(row("", width, column -> table.names().get((int) column)));
    for (long at : shown(count)) {
      rows.add(
          at == GAP
              ? gap(width)
              : row(
                  Long.toString(at),
                  width,
                  column -> cell(Sequences.item(table.values()[(int) column], at))));
    }
    return new ValueGrid(
        "table of "
            + count
            + (count == 1 ? " row" : " rows")
            + " and "
            + width
            + (width == 1 ? " column" : " columns"),
        rows);
  }

  /** The last axis runs across, and the others down. */
  private static Optional<ValueGrid> ofArray(Object array, String type, NdArray layout) {
    if (layout.size() == 0) {
      return Optional.empty();
    }
    long[] shape = layout.shape();
    long width = shape[shape.length - 1];
    List<List<String>> rows = new ArrayList<>();
    rows.add(row("", width, Long::toString));
    for (long at : shown(layout.size() / width)) {
      rows.add(at == GAP ? gap(width) : arrayRow(array, shape, at));
    }
    return Optional.of(new ValueGrid(type + Arrays.toString(shape), rows));
  }

  private static List<String> arrayRow(Object array, long[] shape, long number) {
    long[] position = new long[shape.length - 1];
    long rest = number;
    for (int axis = position.length - 1; axis >= 0; axis--) {
      position[axis] = rest % shape[axis];
      rest /= shape[axis];
    }
    Object part = array;
    for (long index : position) {
      part = Sequences.item(part, index);
    }
    Object line = part;
    String heading =
        LongStream.of(position).mapToObj(Long::toString).collect(Collectors.joining(", "));
    return row(heading, shape[position.length], column -> cell(Sequences.item(line, column)));
  }

  private static String cell(Object value) {
    if (value instanceof String text) {
      return text.codePointCount(0, text.length()) > LONGEST_TEXT
          ? text.substring(0, text.offsetByCodePoints(0, LONGEST_TEXT)) + "…"
          : text;
    }
    return value instanceof ArrayValue || ComplexValue.isArray(value)
        ? ValuePreview.items(value, 0, Sequences.count(value))
        : Display.nested(value);
  }

  private static long[] shown(long count) {
    return count <= SHOWN_WHOLE
        ? LongStream.range(0, count).toArray()
        : LongStream.rangeClosed(-SHOWN_AT_ENDS, SHOWN_AT_ENDS)
            .map(i -> i < 0 ? i + SHOWN_AT_ENDS : i == 0 ? GAP : count - 1 - SHOWN_AT_ENDS + i)
            .toArray();
  }

  private static List<String> row(String heading, long width, LongFunction<String> cell) {
    return Stream.concat(
            Stream.of(heading),
            LongStream.of(shown(width))
                .mapToObj(column -> column == GAP ? "…" : cell.apply(column)))
        .toList();
  }

  private static List<String> gap(long width) {
    return row("⋮", width, _ -> "⋮");
  }

  /** The classes keep MathJax from reading text between dollar signs as a formula. */
  String html() {
    StringBuilder out = new StringBuilder("<div class=\"mathjax_ignore tex2jax_ignore\"><code>");
    out.append(caption).append("</code><table>\n<thead>");
    appendRow(out, rows.getFirst(), "th");
    out.append("</thead>\n<tbody>");
    rows.stream().skip(1).forEach(row -> appendRow(out, row, "td"));
    return out.append("</tbody></table></div>").toString();
  }

  private static void appendRow(StringBuilder out, List<String> row, String tag) {
    out.append("<tr><th>").append(row.getFirst()).append("</th>");
    for (String text : row.subList(1, row.size())) {
      String escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
      String style = COLLAPSED.matcher(text).find() ? " style=\"white-space: pre\"" : "";
      out.append("<%s%s>%s</%s>".formatted(tag, style, escaped, tag));
    }
    out.append("</tr>\n");
  }

  String text() {
    int[] widths = new int[rows.getFirst().size()];
    rows.forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length())));
    StringBuilder out = new StringBuilder(caption);
    for (List<String> row : rows) {
      for (int i = 0; i < widths.length; i++) {
        out.append(i == 0 ? "\n" : "  ")
            .repeat(' ', widths[i] - row.get(i).length())
            .append(row.get(i));
      }
    }
    return out.toString();
  }
}
