package dev.heddle.tck.derivatives;

import dev.heddle.tck.generated.Code;
import dev.heddle.tck.generated.Shrinker;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A function {@code f(x, p)} and the definitions that it calls.
 *
 * @param parts the last is {@code f}; each uses only those before it
 * @param isOrdered whether its indexed kernels read only at constants, or their own indices plus
 *     such
 */
record Objective(long seed, List<Code> parts, boolean isOrdered)
    implements Shrinker.Subject<Objective> {
  private static final String MEASURE =
      """
      x, p = random(%1$d, arange(8)) * 2 - 1, random(%1$d, 8)
      dx, dp = random(%1$d, arange(9, 17)) - 0.5, random(%1$d, 17) - 0.5
      value, slopes = value_and_grad(f, (0, 1))(copy(x), p)
      again, tangent = jvp(f, (copy(x), p), (dx, dp))
      print(f(copy(x), p), value, again)
      print(dot(slopes[0], dx) + slopes[1] * dp, tangent, sum(abs(slopes[0])) + abs(slopes[1]))
      fn difference(h) { return (f(x + h * dx, p + h * dp) - f(x - h * dx, p - h * dp)) / (2 * h) }
      print(difference(1e-5), difference(1e-6), difference(1e-7))
      print(slopes)
      """;

  /** Whether the language promises that. It does not for an element that all work-items read. */
  boolean hasSameBitsEverywhere() {
    return isOrdered && !source().contains("x[3]") && !source().contains("x[0, 2]");
  }

  @Override
  public Objective withPart(int index, Code part) {
    List<Code> changed = new ArrayList<>(parts);
    changed.set(index, part);
    return new Objective(seed, changed, isOrdered);
  }

  @Override
  public String source() {
    String text = parts.getLast().text();
    for (Code part : parts.reversed().subList(1, parts.size())) {
      Set<String> mentioned = Code.names(text);
      String name = part.text().replaceFirst("(?s).*?(?:fn|kernel) (\\w+).*", "$1");
      text = mentioned.contains(name) ? part.text() + "\n" + text : text;
    }
    return Code.indented(Terms.HELPERS + text + "\n" + MEASURE.formatted(seed));
  }
}
