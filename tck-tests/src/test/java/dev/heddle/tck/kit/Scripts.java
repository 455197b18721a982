package dev.heddle.tck.kit;

import static dev.heddle.tck.kit.Verifiers.giving;
import static org.graalvm.polyglot.tck.TypeDescriptor.ARRAY;
import static org.graalvm.polyglot.tck.TypeDescriptor.NUMBER;
import static org.graalvm.polyglot.tck.TypeDescriptor.STRING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.List;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.tck.InlineSnippet;
import org.graalvm.polyglot.tck.Snippet;
import org.graalvm.polyglot.tck.TypeDescriptor;

/** Whole programs, and code that the kit runs in the middle of them. */
final class Scripts {
  private static final String SQUARES =
      """
      offset = 5
      fn squares() {
          total, data = 0, [1.5, 2.5]
          for n in range(1, 5) {
              square = n * n
              total += square
          }
          return total
      }
      """;
  private static final int ADDING_LINE = 6;

  private static final String RECURSION =
      """
      fn fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }
      () => fib(15)
      """;

  private static final String CLOSURES =
      """
      fn scaling(by) { return {by: by, apply: x => x * by} }
      () => f"{scaling(3).by} {scaling(0.5).apply(pi):.3f}"
      """;

  private static final String SIEVE =
      """
      fn primes() {
          prime = full(30, true)
          prime[:2] = false
          for p in range(2, 6) { prime[p * p::p] = false }
          return arange(30)[prime]
      }
      """;

  private static final String HISTOGRAM =
      """
      kernel count[i](read keys, inc bins) { bins[keys[i] % 3] += 1 }
      fn histogram() {
          bins = zeros(3, i32)
          count[10](arange(10), bins)
          return bins
      }
      """;

  private static final String GROUPS =
      """
      @group(4)
      kernel running[i](write a) { a[i] = group_scan(i) }
      fn scans() {
          a = zeros(8, i64)
          running(a)
          return a
      }
      """;

  private static final String MESH =
      """
      kernel touch(inc ends: [2]) { ends[0] += 1; ends[1] += 1 }
      fn degrees() {
          degree = zeros(3, i64)
          touch(via(degree, [[0, 1], [1, 2]]))
          return degree
      }
      """;

  private Scripts() {}

  static List<Snippet> whole(Context context) {
    return List.of(
        script(context, "squares", SQUARES, NUMBER, "30"),
        script(context, "recursion", RECURSION, NUMBER, "610"),
        script(context, "closures", CLOSURES, STRING, "3 1.571"),
        script(context, "sieve", SIEVE, ARRAY, "[2, 3, 5, 7, 11, 13, 17, 19, 23, 29]"),
        script(context, "histogram", HISTOGRAM, ARRAY, "[4, 3, 3]"),
        script(context, "groups", GROUPS, ARRAY, "[0, 1, 3, 6, 4, 9, 15, 22]"),
        script(context, "mesh", MESH, ARRAY, "[1, 2, 1]"));
  }

  static List<InlineSnippet> inline(Context context) {
    return List.of(
        inline(context, "6 * 7", "42").build(),
        inline(context, "offset + 1", "6").build(),
        whileAdding(context, "square - n * n + offset", "5"),
        whileAdding(context, "square == n * n and total <= 30", "true"),
        whileAdding(context, "sum(map(v => v * 2, data))", "8.0"));
  }

  private static InlineSnippet whileAdding(Context context, String code, String expected) {
    return inline(context, code, expected)
        .locationPredicate(section -> section.getStartLine() == ADDING_LINE)
        .build();
  }

  /** The kit drops a case whose script has the name of another's. */
  private static InlineSnippet.Builder inline(Context context, String code, String expected) {
    return InlineSnippet.newBuilder(script(context, code, SQUARES, NUMBER, "30"), code)
        .resultVerifier(run -> {
          assertNull(run.getException());
          assertEquals(expected, run.getResult().toString());
        });
  }

  private static Snippet script(
      Context context, String name, String code, TypeDescriptor type, String expected) {
    return Snippet.newBuilder(name, context.eval(HeddleProvider.ID, code), type)
        .resultVerifier(giving(_ -> expected))
        .build();
  }
}
