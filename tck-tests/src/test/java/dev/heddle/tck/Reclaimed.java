package dev.heddle.tck;

import java.util.List;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;

/** Runs loops that make far more arrays than fit their limit, and prints a line for each. */
final class Reclaimed {
  private static final String SETUP =
      """
      const n = 1 << 13
      kernel step[i](read a, write b) { b[i] = a[i] + 1 }
      fn next(a) { b = a + 1; unused = b * 2; return b }
      x = zeros(n)
      """;

  /** Each leaves 40 in {@code x[0]}, and never needs ten arrays at once. */
  static final List<String> LOOPS =
      List.of(
          "for k in range(40) { x = x + 1 }",
          "fn f(a) { for k in range(40) { a = a + 1 }; return a }; x = f(x)",
          "for k in range(40) { x = next(x) }",
          "for k in range(40) { x = x + 1; continue }",
          "while next(x)[0] <= 40 { x += 1; continue }",
          "for k in range(40) { while true { x = x + 1; break } }",
          "fn f(a) { for k in range(40) { b = a + 1; a = b; b = k }; return a }; x = f(x)",
          "fn f(d) { a = ones(n); return d == 0 ? 1 : f(d - 1) + f(d - 1) }; x[0] = f(5) + 8",
          "fn f() { for v in ones(n) { return v } }; for k in range(40) { x[0] += f() }",
          "for k in range(40) { for v in (x + 1,) { x = 0; x = v } }",
          "t = (x, 0); for k in range(40) { t = (t[0] + 1, (t[0], k)) }; x = t[0]",
          "r = {a: x}; for k in range(40) { r = {a: r.a + 1} }; x = r.a",
          "y = x + 0; for k in range(40) { x, y = y + 1, x; y = x }",
          "fn hold(a) { return () => a }; for k in range(40) { g = hold(x + 1); x = 0; x = g() }",
          "for k in range(40) { x = reshape((x + 1)[::-1], (2, -1))[1]; x = concat(x, x) }",
          "for k in range(40) { y = zeros(n); step(x, y); x = y }",
          """
          fn over(a) { kernel k[i](write b) { b[i] = a[i] + 1 }; return k }
          for j in range(40) { k = over(x); x = zeros(n); k(x) }\
          """,
          "for k in range(40) { w = whole(x + 1); x += 1 }",
          "for k in range(40) { x = sort(map(v => v + 1, x)); y = cumsum(x[x > 0]) }",
          "for k in range(40) { x[0] += sum(ones((1, n)) @ ones((n, 1))) / n }");

  private Reclaimed() {}

  static void main(String[] arguments) {
    for (String loop : LOOPS) {
      try (Embedded heddle = limited(arguments[0])) {
        System.out.println(heddle.eval(SETUP + loop + "\nx[0]"));
      } catch (PolyglotException e) {
        System.out.println(loop + ": " + e.getMessage());
      }
    }
    try (Embedded heddle = limited(arguments[0])) {
      Value failing = heddle.eval(SETUP + "fn f(k) { a = next(x); x[0] += 1; return a[k] }");
      for (int round = 0; round < 40; round++) {
        Embedded.fails("out of bounds", () -> failing.execute(1 << 20));
      }
      System.out.println(heddle.eval("x[0]"));
    }
  }

  private static Embedded limited(String backend) {
    return new Embedded(Embedded.builder(backend).option("heddle.MaxMemory", "640K").build());
  }
}
