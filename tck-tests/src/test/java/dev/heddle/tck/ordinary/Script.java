package dev.heddle.tck.ordinary;

import dev.heddle.tck.generated.Code;
import dev.heddle.tck.generated.Shrinker;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An ordinary program, and for each of its globals a statement that prints it afterwards. Only the
 * helpers that it mentions are written.
 */
record Script(Code body, List<String> inspections) implements Shrinker.Subject<Script> {
  /** None calls another. */
  private static final List<String> HELPERS =
      """
      fn quotient(a, b) { return a // (b | 1) }
      fn remainder(a, b) { return a % (b | 1) }
      fn without_nan(x) { return where(isnan(x), 77.25, x) }
      fn checksum(a) { w = reshape(a, a.size); return sum((w ^ (w >> 32)) * (2 * arange(a.size) + 1)) }
      fn overwrite(a, v) { a[:] = v; return v }
      fn same(x) { return x }
      fn apply(f, x) { return f(x) }
      fn chained(f, g) { return x => g(f(x)) }
      fn descend(d) { return d == 0 ? 0 : 1 + descend(d - 1) }
      fn annotated(k: i32, v: f64[_, 2] = zeros((1, 2))) { return k + len(v) }
      kernel blend[i](s, read x, rw y) { y[i] = y[i] * s + x[i] }
      kernel tally[i](read x, inc total) { total[i % len(total)] += x[i] }
      """
          .lines()
          .toList();

  @Override
  public List<Code> parts() {
    return List.of(body);
  }

  @Override
  public Script withPart(int index, Code part) {
    return new Script(part, inspections);
  }

  @Override
  public String source() {
    return withHelpers(body.text());
  }

  static String withHelpers(String text) {
    Set<String> mentioned = Code.names(text);
    Stream<String> helpers =
        HELPERS.stream().filter(helper -> mentioned.contains(helper.split("\\W", 3)[1]));
    return Code.indented(Stream.concat(helpers, Stream.of(text)).collect(Collectors.joining("\n")));
  }
}
