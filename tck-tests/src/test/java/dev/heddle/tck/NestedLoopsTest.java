package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The levels of a nest add to the compiler's work, and do not multiply it. The evaluator counts its
 * steps and refuses a kernel at 2,000,000, which doubling would pass long before these depths.
 */
class NestedLoopsTest {
  private static final int DEPTH = 24;

  /** One level. {@code @} is its number, and {@code INNER} the next level. */
  private enum Level {
    SUM("t@ = 0; for k@ in range(n) { INNER; t@ += s * 0.5 }; s += t@"),
    WHILE("t@ = 0; k@ = 0; while k@ < n { k@ += 1; INNER; t@ += s * 0.5 }; s += t@"),
    NONE_AT_FIRST(
        "t@ = none; for v@ in x[:n] { INNER; if t@ == none or v@ > t@ { t@ = v@ } }; s += t@"),
    TUPLE("t@ = (0, n); for k@ in range(n) { INNER; t@ = (t@[0] + s, t@[1]) }; s += t@[0]"),
    RECORD(
        "t@ = {sum: 0, n: 0}; for k@ in range(n) { INNER; t@ = {sum: t@.sum + s, n: t@.n + 1} }; s += t@.sum / t@.n"),
    ARRAY("t@ = zeros(2); for k@ in range(n) { INNER; t@ = t@ + s }; s += t@[1]"),
    SWAPPED_ARRAYS(
        "a@ = zeros(2); b@ = ones(2); for k@ in range(n) { INNER; a@[0] += s; a@, b@ = b@, a@ }; s += b@[0]"),
    VIEW("t@ = x; for k@ in range(n) { INNER; t@ = t@[1:] }; s += t@[0]"),
    BREAK(
        "t@ = 0; for k@ in range(n) { INNER; t@ += s; if t@ > i { break }; s += 1 }; s += t@ / 4");

    private final String text;

    Level(String text) {
      this.text = text;
    }

    String nest(int depth, String innermost) {
      String code = innermost;
      for (int level = depth - 1; level >= 0; level--) {
        code = text.replace("@", Integer.toString(level)).replace("INNER", code);
      }
      return code;
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDeepNestIsAccepted(Level level) {
    assertAgrees("", level.nest(DEPTH, "s += x[i]"), "--backend=interp");
  }

  @Test
  void theInnermostLoopMayReadEverySum() {
    String all = IntStream.range(0, DEPTH).mapToObj(k -> " + t" + k).collect(Collectors.joining());
    assertAgrees("", Level.SUM.nest(DEPTH, "s += x[i]" + all), "--backend=interp");
  }

  @ParameterizedTest
  @EnumSource(names = {"SUM", "ARRAY"})
  void eachLevelMayBeAHelper(Level level) {
    StringBuilder helpers = new StringBuilder("fn f0(s, x, n) { return s + x[1] }\n");
    for (int k = 1; k <= DEPTH; k++) {
      helpers.append(
          "fn f%d(s, x, n) { %s; return s }\n"
              .formatted(k, level.nest(1, "s = f" + (k - 1) + "(s, x, n)")));
    }
    assertAgrees(helpers.toString(), "s = f" + DEPTH + "(s, x, n)", "--backend=interp");
  }

  @Test
  void aDeepNestIsCompiled() {
    String body = Level.BREAK.nest(DEPTH, "s += x[i]");
    assertAgrees("", body, "--backend=cpu");
    assertAgrees("", body, "--backend=cpu", "-g");
  }

  /** With a barrier, the kernel is also searched for conditions that differ within a group. */
  @Test
  void aDeepNestMayPrecedeABarrier() {
    String body = Level.BREAK.nest(2 * DEPTH, "s += x[i]");
    assertAgrees("", body + "; if grouped { barrier() }", "--backend=interp");
  }

  @Test
  void theIrGrowsWithTheSource(@TempDir Path folder) throws IOException {
    long shallow = linesOfIr(DEPTH / 2, folder);
    long deep = linesOfIr(DEPTH, folder);
    assertTrue(deep < 3 * shallow, shallow + " lines, then " + deep);
  }

  private static long linesOfIr(int depth, Path folder) throws IOException {
    assertAgrees("", Level.SUM.nest(depth, "s += x[i]"), "--backend=interp", "--dump=" + folder);
    return Files.readAllLines(folder.resolve("k.1.ir")).size();
  }

  /** Ordinary code, which is not evaluated ahead, gives the expected values. */
  private static void assertAgrees(String helpers, String body, String... options) {
    String program =
        """
        %sfn nest(i, x, n, grouped) { s = 0; %s; return s }
        kernel k[i](read x, write o, n) { o[i] = nest(i, x, n, true) }
        x = [0.25, 1.5, 3.0]; o = zeros(2)
        k[2, group=2](x, o, 1)
        print(o[0] == nest(0, x, 1, false), o[1] == nest(1, x, 1, false), o[1] > 0)
        """
            .formatted(helpers, body);
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(List.of("-e", program));
    assertEquals(new Run(0, "true true true\n", ""), Run.heddle(arguments.toArray(String[]::new)));
  }
}
