package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole error reports, and the mistakes that must never show a Java trace. */
class ReportsTest {
  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu"})
  void aFaultNamesThePositionTheValuesTheCallsAndTheWorkItem(String backend) {
    String program =
        """
        fn below(src, r, c) {
            return src[r + 1, c]
        }
        kernel blur[r, c](read src, write dst) { dst[r, c] = c == 2 ? below(src, r, c) : 0.0 }
        blur(zeros((4, 40)), zeros((4, 40)))
        """;
    String report =
        """
        <command>:2:12: error: index 4 is out of bounds for axis 0 of `src`, whose shape is (4, 40)
            2 |     return src[r + 1, c]
              |            ^^^^^^^^^^^^^
          in `below`, called at <command>:4:63
          in work-item (3, 2) of kernel `blur`, launched at <command>:5:1
        """;
    assertEquals(new Run(1, "", report), Run.heddle("--backend", backend, "-e", program));
  }

  @Test
  void runawayRecursionFoldsItsTrail() {
    String report =
        """
        <command>:1:21: error: calls are nested more than 20000 deep
            1 | fn down(n) { return down(n + 1) }; down(0)
              |                     ^^^^^^^^^^^
          in `down`, called at <command>:1:21 (19999 times)
          in `down`, called at <command>:1:36
          hint: does the recursion have a case that ends it?
        """;
    assertEquals(
        new Run(1, "", report), Run.heddle("-e", "fn down(n) { return down(n + 1) }; down(0)"));
  }

  @Test
  void recursionOnASmallStackIsAnErrorToo() throws InterruptedException {
    AtomicReference<Run> run = new AtomicReference<>();
    Thread thread =
        new Thread(
            null,
            () -> run.set(Run.heddle("-e", "fn f(n) { return 1 + f(n) }; f(0)")),
            "small",
            1 << 20);
    thread.start();
    thread.join();
    assertTrue(
        run.get().err().startsWith("<command>:1:22: error: calls are nested more than 20000 deep"),
        run.get().err());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '§',
      textBlock =
          """
          x = (1 + 2                 ¦ 1:5  ¦ no closing `)`
          if true { x = 1            ¦ 1:9  ¦ no closing `}`
          x = 1 }                    ¦ 1:7  ¦ closes nothing
          x = "abc                   ¦ 1:5  ¦ no closing quote
          x = 'abc'                  ¦ 1:5  ¦ double quotes
          x = “abc”                  ¦ 1:5  ¦ U+201C
          x = "\\q"                  ¦ 1:6  ¦ unknown escape
          x = f"{1:.2d}"             ¦ 1:9  ¦ as in Python
          x = f"{1.5:d}"             ¦ 1:5  ¦ an integer, not f64
          x = f"{none:.1f}"          ¦ 1:5  ¦ a number, not none
          try { } print(1)           ¦ 1:9  ¦ `catch`
          x = linalg.norm([1])       ¦ 1:5  ¦ no prefix
          x = linalg.eig([[1]])      ¦ 1:5  ¦ if `a` is symmetric
          x = [1][("a",) == "a"]     ¦ 1:5  ¦ isin(
          x = concat([[1, 2], [3]])  ¦ 1:12 ¦ concat((a, b))
          x = percentile([1], 90)    ¦ 1:5  ¦ quantile(a, 0.9)
          x = int(1.5)               ¦ 1:5  ¦ `i64`
          x = zeros(2, float32)      ¦ 1:14 ¦ `f32`
          x = True                   ¦ 1:5  ¦ `true`
          x = None                   ¦ 1:5  ¦ `none`
          x = np.zeros(2)            ¦ 1:5  ¦ no prefix
          import numpy as np         ¦ 1:8  ¦ no import
          x = 2.0 ^ 3                ¦ 1:5  ¦ `a ** b`
          if true { } elif x { }     ¦ 1:13 ¦ `else if`
          def f(x): x                ¦ 1:5  ¦ `fn f(x)
          list().append(1)           ¦ 1:1  ¦ `push(
          n=0;fn f() { n += 1 };f()  ¦ 1:14 ¦ hides the global
          x = f"{1"                  ¦ 1:7  ¦ no closing `}`
          x = 12abc                  ¦ 1:5  ¦ not a number
          let x = 1                  ¦ 1:1  ¦ reserved
          Δ = 1 +                    ¦ 1:8  ¦ the end of the program
          if x = 1 { }               ¦ 1:6  ¦ compare with `==`
          x = true && false          ¦ 1:11 ¦ `and`
          break                      ¦ 1:1  ¦ outside a loop
          fn f(a, a) { }             ¦ 1:9  ¦ twice
          fn f(read a) { }           ¦ 1:6  ¦ only a kernel
          fn f(a: float) { }         ¦ 1:9  ¦ not a scalar type
          f(a=1, 2)                  ¦ 1:8  ¦ named
          r = {a: 1}; r.a = 2        ¦ 1:13 ¦ immutable
          t = (1, 2); t[0] = 2       ¦ 1:13 ¦ a tuple
          a, b = 1, 2, 3             ¦ 1:1  ¦ 3 values
          x = [1, "a"]               ¦ 1:5  ¦ a string
          x = [[1], [1, 2]]          ¦ 1:5  ¦ (1,) and (2,)
          x = [1, 2][0.5]            ¦ 1:5  ¦ integer
          x = [1, 2] + [1, 2, 3]     ¦ 1:5  ¦ (2,) and (3,)
          x = zeros(2, 3)            ¦ 1:5  ¦ a tuple
          x = (1 + 2)("a")           ¦ 1:5  ¦ cannot be called
          x = "a" + 1                ¦ 1:5  ¦ str(
          x = 2 ** -1                ¦ 1:5  ¦ negative power
          x = 2 ** 64                ¦ 1:5  ¦ does not fit
          x = i64("1.5")             ¦ 1:5  ¦ cannot read
          x = {dt: 1}.dx             ¦ 1:5  ¦ dt
          for x in 5 { }             ¦ 1:10 ¦ range(n)
          fn f(a: i32) { }; f(1.5)   ¦ 1:19 ¦ i32(...)
          """)
  void aMistakeGetsAReport(String program, String position, String words) {
    Run run = Run.heddle("-e", program);
    assertEquals(1, run.status(), run.err());
    assertTrue(run.err().startsWith("<command>:" + position + ": error: "), run.err());
    assertTrue(run.err().replace(program, "").contains(words), run.err());
  }

  @ParameterizedTest
  @ValueSource(strings = {"(", "[", "-", "1 + ", "not ", "x => ", "f(", "if true {", "2 ** "})
  void deepNestingIsRefused(String level) {
    Run run = Run.heddle("-e", level.repeat(100_000));
    assertEquals(1, run.status());
    assertTrue(run.err().contains("nested more than 1000 deep"), run.err());
  }

  @Test
  void aKernelThatGrowsWithoutBoundIsRefused() {
    Run run =
        Run.heddle(
            "--backend=interp",
            "-e",
            "fn f(n) { return n == 0 ? 1 : f(n - 1) + f(n - 1) }\nkernel k[i]() { f(100) }\nk[1]()");
    assertEquals(1, run.status());
    assertTrue(run.err().contains("`k` is too large"), run.err());
  }
}
