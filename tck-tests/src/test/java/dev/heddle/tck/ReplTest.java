package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.launcher.Command;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The REPL with its input from a pipe. */
class ReplTest {
  private static final String KERNEL = "kernel k[i](write a) { a[i] = i }\na = zeros(3, f32)\n";

  private static Run repl(String input, String... options) {
    return repl(input.getBytes(StandardCharsets.UTF_8), options);
  }

  private static Run repl(byte[] input, String... options) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status =
        Command.run(
            options,
            new ByteArrayInputStream(input),
            out,
            new PrintStream(err, true, StandardCharsets.UTF_8));
    return new Run(
        status, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
  }

  private static void assertHas(String text, String... parts) {
    for (String part : parts) {
      assertTrue(text.contains(part), part + " is not in:\n" + text);
    }
  }

  @Test
  void valuesShowTheirTypeAndShape() {
    String shown =
        """
        i64 3
        f32 0.1
        u8[2] [1, 2]
        i64[2, 2]
        [[  1, -20],
         [300,   4]]
        ("a", true)
        fn f(x, n)
        kernel k[i](a)
        """;
    assertEquals(
        new Run(0, shown, ""),
        repl(
            "1 + 2\nf32(0.1)\nu8([1, 2])\n[[1, -20], [300, 4]]\n\"a\", true\nnone\n\nfn f(x, n=1) { }\n"
                + KERNEL));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "print(3 +\n4)",
        "x = 3 +\n\n4; print(x)",
        "x =\n7; print(x)",
        "if false {\r\n}\r\n# }\r\nelse { print(7) }",
        "if true { print(7) }\nnone",
        "for s in (\"{(\",) { # (\nprint(5 + len(s))\n}",
        "@group(1)\nkernel k[i]() { print(7) }; k[1]()",
        "\uFEFF:load /dev/null\nprint(7)",
        "print(sum([\n[1, 2], # ]\n[len(\")]\"),\n2]\n]))\nnone",
        "print(7)\n:quit\nprint(8)"
      })
  void anInputEndsWithItsStatement(String input) {
    assertEquals(new Run(0, "7\n", ""), repl(input));
  }

  /** It would take many minutes if each line had the block parsed again. */
  @Test
  void aLongBlockIsReadOnce() {
    assertEquals(
        new Run(0, "fn f(x)\ni64 30000\n", ""),
        repl("fn f(x) {\n" + "x += 1\n".repeat(30_000) + "return x\n}\nf(0)"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "missing",
        "1 1",
        "print(\"open",
        "f\"{x:.q}\"",
        "f\"{x",
        "fn f() {\nif 'a' {\nprint(1)\n}\nprint(2)\n}",
        "fn f() {\nprint((1)\n}",
        "kernel k[i](write a) { a[9] = 1 }; k(zeros(2))",
        ":load nowhere.hed",
        ":plot 3",
        ":plot []",
        ":plot [nan]",
        ":plot zeros((2, 2, 2))",
        ":ir x",
        ":ptx",
        ":backend gpu",
        ":help nothing_at_all",
        ":"
      })
  void anErrorIsReportedOnceAndKeepsTheSession(String mistake) {
    Run run = repl("x = 7\n" + mistake + "\nx");
    assertEquals(new Run(1, "i64 7\n", run.err()), run);
    assertEquals(1, run.err().lines().filter(line -> !line.startsWith(" ")).count(), run.err());
  }

  @Test
  void otherPromptsWordsNameTheCommandUnlessTheyAreDefined() {
    assertEquals(
        new Run(1, "i64 3\n", "heddle: write :quit\nheddle: write :help [NAME]\n"),
        repl("exit()\nhelp\nquit = 3\nquit"));
  }

  @Test
  void inputThatEndsEarlyOrIsNotTextIsAnError() {
    assertHas(repl("1\nf(2,").err(), "input2:1:2: error: this `(` has no closing `)`");
    assertHas(repl("\"caf\u00e9\"\n".getBytes(StandardCharsets.ISO_8859_1)).err(), "not UTF-8");
  }

  @Test
  void helpExplainsBuiltinsGlobalsAndCommands() {
    Run run =
        repl(KERNEL + ":help\n:help zeros\n:help min\n:help k\n:help :time\n:help zerso\n:hlep");
    assertHas(
        run.out(),
        ":plot ARRAY",
        "zeros(shape, dtype=f64)\n  An array of zeros.",
        "min(values...)",
        "min(a, axis?, keepdims=false)",
        "`zeros((1, 2), i32)` gives `[[0, 0]]`",
        "Defined at input1:1:1");
    assertHas(run.err(), "did you mean `zeros`?", "did you mean :help?");
  }

  @Test
  void loadRunsTheFileAgainEachTime(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve("lib.hed"), "const STEP = 2");
    Path file = Files.writeString(folder.resolve("a b.hed"), "import \"lib.hed\"\nn += STEP");
    assertEquals(
        new Run(0, "i64 4\n", ""), repl("n = 0\n:load %s\n:load \"%s\"\nn".formatted(file, file)));
  }

  @Test
  void timeShowsTheValueAndThenTheTime() {
    assertLinesMatch(
        List.of("i64 3", "[0-9]+\\.[0-9]{3} ms"), repl(":time 1 +\n2").out().lines().toList());
  }

  @Test
  void theBackendChangesForKernelsThatHaveRun() {
    Run run =
        repl(
            KERNEL + ":backend\nk(a)\n:backend cpu\nk(a); k(a)\n:backend interp\nk(a); k(a)",
            "--backend=interp",
            "--profile");
    assertEquals("kernel k[i](a)\ninterp\ncpu\ninterp\n", run.out());
    assertLinesMatch(
        List.of("kernel .*", "k +cpu +2 .*", "k +interp +3 .*", ">> the time of each line >>"),
        run.err().lines().toList());
    assertHas(
        repl(":backend cpu\nkernel k[i](a) { a[0] = i }\nk(zeros(2))", "--check-races").err(),
        "data race");
  }

  @Test
  void stagesAreThoseOfTheVersionLaunchedLast() {
    Run run = repl(KERNEL + "k(zeros(2, u8)); k(a)\n:ir k\n:llvm k\n:asm k\n:ptx k");
    assertEquals("", run.err());
    assertHas(
        run.out(), "array write a@0: f32", "define void @heddle_k", "heddle_k:", ".entry heddle_k");
    assertHas(repl(KERNEL + "k(a); k(zeros(2, u8))\n:ir k").out(), "array write a@0: u8");
  }

  @Test
  void anElementKernelHasStagesToo() {
    Run run = repl("kernel e(inc m) { m[0] += 1 }\ne(via(zeros(3), [[0, 1], [1, 2]]))\n:ptx e");
    assertEquals("", run.err());
    assertHas(run.out(), "kernel e(m)", ".entry heddle_e");
  }

  @Test
  void aSessionGoesOnAfterAnArrayPastTheMemoryCap() {
    Run run = repl("zeros(1 << 24)\nlen(zeros(1000))", "--max-memory=16M");
    assertEquals("i64 1000\n", run.out());
    assertHas(run.err(), "input1:1:1: error:", "memory");
  }

  @Test
  void aRedefinedKernelIsANewOne() {
    Run run = repl(KERNEL + "k(a)\nkernel k[i](write a) { a[i] = -i }\n:ir k\nk(a); a");
    assertHas(run.err(), "`k` has not been launched");
    assertHas(run.out(), "f32[3] [0.0, -1.0, -2.0]");
  }

  @Test
  void aCurveKeepsASpikeAmongManyElements() {
    List<String> lines =
        repl("a = zeros(100_000); a[50_001] = 2.5; a[7] = inf\n:plot a").out().lines().toList();
    assertEquals("f64[100000], without the 1 not finite", lines.getFirst());
    assertEquals("2.5 ┤" + " ".repeat(32) + "⡇", lines.get(1));
    assertTrue(lines.get(lines.size() - 2).startsWith("  0 ┤⣀⣀⣀"));
    assertTrue(lines.getLast().matches(" +0 +99999"));
  }

  @Test
  void aPictureHasRowZeroAtTheTop() {
    String picture =
        """
        f64[2, 3], without the 1 not finite
        ....::::----
        ....::::----
        ++++    @@@@
        ++++    @@@@
        0 .:-=+*#%@ 8
        """;
    assertEquals(new Run(0, picture, ""), repl(":plot [[0, 4], [1, nan], [2, 8]].T"));
    assertEquals(22, repl(":plot ones((500, 500))").out().lines().count());
  }
}
