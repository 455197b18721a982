package dev.heddle.language.diagnostic;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Lays out errors and warnings: position and sentence, the source line, the calls, a hint. */
public final class Reports {
  private static final int TRAIL_ENDS = 8;
  private static final int EXCERPT_REACH = 100;

  private Reports() {}

  public static String render(
      String severity,
      @Nullable Span span,
      String sentence,
      List<String> calls,
      @Nullable String hint) {
    StringBuilder out = new StringBuilder();
    out.append(span == null ? "heddle" : span).append(": ").append(severity).append(": ");
    out.append(sentence).append('\n');
    if (span != null) {
      excerpt(span, out);
    }
    for (String step : shorten(calls)) {
      out.append("  ").append(step).append('\n');
    }
    if (hint != null) {
      out.append("  hint: ").append(hint).append('\n');
    }
    return out.toString();
  }

  private static void excerpt(Span span, StringBuilder out) {
    int[] line = span.source().line(span.line()).codePoints().toArray();
    int column = Math.min(span.column() - 1, line.length);
    int from = Math.max(0, column - EXCERPT_REACH);
    int to = Math.min(line.length, column + EXCERPT_REACH);
    String number = String.format(Locale.ROOT, "%5d", span.line());
    out.append(number).append(" | ").append(new String(line, from, to - from)).append('\n');
    out.append(" ".repeat(number.length())).append(" | ");
    for (int i = from; i < column; i++) {
      out.append(line[i] == '\t' ? '\t' : ' ');
    }
    int width = span.source().text().codePointCount(span.start(), span.end());
    out.append("^".repeat(Math.max(1, Math.min(width, to - column)))).append('\n');
  }

  /** Folds the repeats of a recursion, then keeps both ends of what is still long. */
  private static List<String> shorten(List<String> calls) {
    List<String> steps = new ArrayList<>();
    for (int first = 0, next = 0; first < calls.size(); first = next) {
      while (next < calls.size() && calls.get(next).equals(calls.get(first))) {
        next++;
      }
      steps.add(calls.get(first) + (next - first > 1 ? " (" + (next - first) + " times)" : ""));
    }
    if (steps.size() > 2 * TRAIL_ENDS + 1) {
      List<String> middle = steps.subList(TRAIL_ENDS, steps.size() - TRAIL_ENDS);
      int skipped = middle.size();
      middle.clear();
      middle.add("... " + skipped + " more calls ...");
    }
    return steps;
  }
}
