package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.tck.arrays.ArrayProperties;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Array expressions and the library: their results, their bits, and what they cost in memory. */
class ArraysTest {
  private static final int MORE = Integer.getInteger("heddle.moreCases", 1);

  private static final String FLOATS =
      """
      fn bits(a) { return sum(bitcast(reshape(a, a.size), i32) * arange(a.size)) }
      x = tabulate(140_001, k => f32(random(1, k) - 0.3))
      m = reshape(x[:36000], (1200, 30))
      print(sum(x), prod(1 + x / 4096), mean(exp(m[:, 1:]) - m[0, 1:]), bits(sum(m, axis=0)), bits(sum(m.T, axis=1)))
      print(bits(cumsum(x[:9000])), reduce((a, b) => a + b, 0, x[:9000]), bits(m.T @ m), bits(m @ m[0]))
      """;

  @TempDir private Path folder;

  @TestFactory
  Stream<DynamicTest> theInterpreterMatchesNaiveLoops() {
    return ArrayProperties.tests("interp", 60 * MORE, 3 * MORE);
  }

  @TestFactory
  Stream<DynamicTest> theCpuMatchesNaiveLoops() {
    return ArrayProperties.tests("cpu", 0, 12 * MORE);
  }

  @TestFactory
  Stream<DynamicTest> theGpuMatchesNaiveLoops() {
    Gpu.require();
    return ArrayProperties.tests("cuda", 0, 3 * MORE);
  }

  @Test
  void floatsHaveTheSameBitsEverywhere() {
    Run expected = Run.heddle("--backend=interp", "-e", FLOATS);
    assertEquals("", expected.err());
    assertEquals(expected, Run.heddle("--backend=cpu", "--threads=1", "-e", FLOATS));
    assertEquals(expected, Run.heddle("--backend=cpu", "--threads=5", "-e", FLOATS));
    assertEquals(expected, Run.heddle("-e", FLOATS));
    Gpu.require();
    assertEquals(expected, Run.heddle("--backend=cuda", "-e", FLOATS));
  }

  @Test
  void foldingTwiceInOneLaunchKeepsTheOrder() {
    String program =
        "x = tabulate((2, 2_400_001), (r, k) => f32(random(r, k))); print(sum(x, axis=1), sum(x[:, 1:]), prod(x / 1e6 + 1))";
    assertEquals(
        Run.heddle("--backend=cpu", "--threads=16", "-e", program),
        Run.heddle("--backend=cpu", "--threads=1", "-e", program));
  }

  @Test
  void aLongSumIsAccurateAndARunningSumNeverStepsBack() {
    assertEquals(
        new Run(0, "true true\n", ""),
        Run.heddle(
            "--backend=cpu",
            "-e",
            """
            x = tabulate(20_000_000, k => f32(random(2, k)))
            running = cumsum(x)
            print(abs(sum(x) / sum(f64(x)) - 1) < 2e-7, all(running[1:] >= running[:-1]))
            """));
  }

  /** Values that are not spread evenly must not make a bucket wrong. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "random(1, k)",
        "f32(tan(random(1, k) * 3.14))",
        "k % 1000 == 0 ? nan : floor(random(1, k) * 3)",
        "u64(1) << (k * 7 % 64)",
        "k == 5 ? -(1 << 62) : 300000 - k",
        "i8(k * k)",
        "k % 3 == 0"
      })
  void theSampleSortAgreesWithTheMergeSort(String element) {
    assertEquals(
        new Run(0, "true\n", ""),
        Run.heddle(
            "--backend=cpu",
            "-e",
            "x = tabulate(200_000, k => "
                + element
                + "); a, b = sort(x), x[argsort(x)]; print(all((a == b) | ((a != a) & (b != b))))"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu"})
  void aStatementAllocatesOnlyItsResult(String backend) {
    Run run =
        Run.heddle(
            "--backend=" + backend,
            "--max-memory=2500000",
            "-e",
            """
            x, y = full(100000, 3.0), full(100000, 4.0)
            z = sqrt(x * x + y * y) + 1
            z[:] = z * x - y
            z += x * y
            print(sum((z - x) ** 2), dot(x + 1, y - 1))
            w = z + 1
            """);
    assertEquals("52900000.0 1200000.0\n", run.out());
    assertTrue(
        run.err()
            .startsWith(
                "<command>:6:5: error: an array of 800000 bytes does not fit the memory limit"),
        run.err());
  }

  @Test
  void aContextGoesOnAfterItRunsOutOfMemory() {
    try (Context context =
        Context.newBuilder("heddle").option("heddle.MaxMemory", "1.5 MiB").build()) {
      context.eval("heddle", "a = zeros(1 << 17)");
      assertTrue(
          assertThrows(PolyglotException.class, () -> context.eval("heddle", "b = zeros(1 << 17)"))
              .getMessage()
              .contains("limit of 1572864 bytes"));
      assertEquals(1 << 17, context.eval("heddle", "a = none; b = zeros(1 << 17); len(b)").asInt());
    }
    assertTrue(Run.heddle("-e", "zeros(1 << 45)").err().contains("not enough memory"));
  }

  @Test
  void memoryThatIsUsedAgainIsZeroed() {
    assertEquals(
        new Run(0, "0.0\n", ""),
        Run.heddle(
            "--backend=cpu",
            "-e",
            "x = ones(1 << 20); x[1:] = x[:-1] + 1; print(max(zeros((1 << 20) - 1)))"));
  }

  @Test
  void aStatementIsOneKernelAndSmallArraysNeedNone() throws IOException {
    String program =
        "x = zeros(%d); z = sqrt(x * x + x) + 1; z[:] = exp(-z) * x; print(sum((x - z) ** 2), sort(z)[0], cumsum(z[z < 1])[0], map(v => v + 1, z)[0])";
    assertEquals(
        new Run(0, "0.0 0.0 0.0 1.0\n", ""),
        Run.heddle("--backend=cpu", "--dump=" + folder, "-e", program.formatted(4096)));
    assertEquals(List.of(), Tools.files(folder, ".ir"));
    Run large = Run.heddle("--backend=cpu", "--profile", "-e", program.formatted(5000));
    assertTrue(large.err().matches("(?s).*\nexpression +cpu +4 .*\nsum +cpu +1 .*"), large.err());
  }

  @Test
  void theLongestFusedExpressionCompiles() {
    String terms =
        IntStream.range(0, 40)
            .mapToObj(k -> "pow(m[:, 1:], " + k + ".5)")
            .collect(Collectors.joining(" + "));
    assertEquals(
        new Run(0, "200000.0\n", ""),
        Run.heddle("--backend=cpu", "-e", "m = ones((50, 101)); print(sum(" + terms + "))"));
  }

  /** The code arrives at some iteration, and no iteration may tell. */
  @Test
  void hotSmallOperationsAreCompiledMeanwhile() {
    Run run =
        Run.heddle(
            "--backend=cpu",
            "--profile",
            "-e",
            """
            x = tabulate((40, 50), (r, c) => random(r, c))
            fn work() {
                y = exp(x) * x
                return (sum(y * y), argmax(y), sum(cumsum(y[y > 1])), sum(x @ y.T), sum(map(v => v * 2, y)))
            }
            first = work()
            for turn in range(150) { assert(work() == first) }
            """);
    assertEquals(0, run.status(), run.err());
    assertTrue(run.err().matches("(?s).*\nexpression +cpu .*"), run.err());
  }

  @Test
  void aFewRowsCostNoCopyOfTheirArray() {
    assertEquals(
        new Run(0, "19800.0 14900.0\n", ""),
        Run.heddle(
            "--backend=cpu",
            "--max-memory=9M",
            "-e",
            """
            x = zeros(1000000)
            v = reshape(x, (100, 100, 100))[:, :, :99]
            v[[3, 3]] = reshape([5, 1], (2, 1, 1))
            x[arange(5000)] = 1
            x[:] = max(x[:], true ? x - 1 : x)
            print(sum(v[[3, 3, 7]]), sum(x))
            """));
  }

  @Test
  void aFunctionOfMapIsCheckedForRaces() {
    Run run =
        Run.heddle(
            "--check-races",
            "-e",
            "fn go(seen) { fn note(v) { seen[0] = v; return v }; map(note, arange(2)) }; go(zeros(1, i64))");
    assertTrue(run.err().contains("data race"), run.err());
  }
}
