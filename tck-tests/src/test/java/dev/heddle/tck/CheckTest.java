package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code heddle check} reports what a run would, and nothing in a program that is sound. */
class CheckTest {
  private static final Pattern POSITION = Pattern.compile("(?m)^(.*\\.hed):(\\d+):\\d+: error: ");

  @TempDir private Path folder;

  @BeforeEach
  void writeLibrary() throws IOException {
    write("lib.hed", "const N = 3\nfn scale(x, by=2) { return x * by }\nkernel fill[i](a) { }\n");
    write("outer.hed", "import \"lib.hed\" as inner\n");
  }

  private String write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "speed = 1; print(sped)",
        "fn f(width) { return widht }; f(1)",
        "print(float32)",
        "print(x); x = 1",
        "x += 1",
        "for k in range(3) { s = s + k }",
        "fn f() { print(v); v = 1 }; f()",
        "n = 0; fn f() { n += 1 }; f()",
        "fn f() { fn a() { return b() }; fn b() { return 1 }; return a() }; f()",
        "fn f(x: [n], y=n) { }; f([1])",
        "const N = 1; N = 2",
        "const N = 1; for N in range(2) { }",
        "import \"lib.hed\"; N += 1",
        "fn f(a, b=1) { }; f()",
        "f = (a, b) => a; f(1, 2, 3)",
        "zeros(3, dtpe=f32)",
        "sqrt(1, 2)",
        "max([1], axs=0)",
        "eye()",
        "linalg.solve(eye(2))",
        "linalg.norm([1])",
        "import \"lib.hed\"; scale(1, x=2)",
        "import \"lib.hed\" as lib; lib.scale(1, bye=2)",
        "import \"lib.hed\" as lib; lib.scales(1)",
        "import \"lib.hed\" as lib; scale(1)",
        "import \"outer.hed\"; inner.fill[2, 3](1)",
        "scale(1); import \"lib.hed\"",
        "import \"lib.hed\"; fill[2]()",
        "import \"p.hed\" as again",
        "local_id()",
        "a = zeros(1); atomic_add(a[0], 1)",
        "kernel k[i]() { save(\"a.npy\", 1) }; k[1]()",
        "kernel k[i]() { try { } catch e { } }; k[1]()",
        "kernel k[i]() { kernel j[m]() { } }; k[1]()",
        "import \"lib.hed\"; kernel k[i](a) { fill(a) }; k[1](zeros(1))",
        "g = zeros(1); kernel k[i]() { g[i] = 1 }; k[1]()",
        "kernel k[i](read a) { a[i][0] = 1 }; k[1](zeros((1, 1)))",
        "kernel k[i](write a) { a[i] += 1 }; k[1](zeros(1))",
        "kernel k[i](inc a) { a[i] = 1 }; k[1](zeros(1))",
        "kernel k[i](max a) { a[i] += 1 }; k[1](zeros(1))",
        "kernel k[i](rw a) { a = 1 }; k[1](zeros(1))",
        "kernel k[i](a: [i]) { }",
      })
  void itReportsWhatARunReports(String program) throws IOException {
    String file = write("p.hed", program);
    Run checked = Run.heddle("check", file);
    Run run = Run.heddle("--backend=interp", file);
    assertEquals(List.of(1, 1), List.of(checked.status(), run.status()), checked.err() + run.err());
    assertEquals(1, POSITION.matcher(checked.err()).results().count(), checked.err());
    assertEquals(heading(run), heading(checked));
  }

  /** A run knows a module only as a record, and its functions by their short names. */
  private static String heading(Run run) {
    return run.err()
        .lines()
        .findFirst()
        .orElseThrow()
        .replaceAll("`\\w+` has no member", "a record has no member")
        .replace("`linalg.", "`");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "fn f() { return later }; later = 1; f()",
        "sum = sum([1]); sum += 1",
        "fn f(a) { return sum(a) }; f([1]); fn sum(a, b) { }",
        "for k in range(2) { if k > 0 { print(last) }; last = k }",
        "fn f() { for k in range(2) { print(k > 0 ? last : 0); last = k } }; f()",
        "fn f() { fn down(n) { return n == 0 ? 0 : down(n - 1) }; return down(2) }; f()",
        "fn f(a) { }; f(1); fn f(a, b) { }; f(1, 2)",
        "if true { const A = 1 } else { const A = 2 }",
        "A = 1; const A = 2",
        "fn scale() { }; import \"lib.hed\"; scale(1)",
        "import \"lib.hed\"; fn scale() { }; scale()",
        "import \"lib.hed\"; fn f(x: [N, m], y=1) { return m }; f(zeros((3, 1)))",
        "r = {zeros: () => 1}; r.zeros()",
        "linalg = {norm: 1}; linalg.norm",
        "max([1], axis=0); max(1, 2, 3)",
        "fn save(x) { }; kernel k[i]() { save(i) }; k[1]()",
        "kernel k[i]() { a = zeros(2); a[0] = 1 }; k[1]()",
        "kernel k(inc a) { a[0] += 1 }; k[2](whole(zeros(1)))",
        "round_up(3, 2)",
      })
  void itPassesWhatOnlyLooksWrong(String program) throws IOException {
    String file = write("p.hed", program);
    assertEquals(new Run(0, "", ""), Run.heddle("check", file));
    assertEquals("", Run.heddle("--backend=interp", file).err());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          for i in range(3):            | a block stands in braces
          for (i = 0; i < 3; i += 1) {} | `for i in range(n) { ... }`
          x = 1 if true else 2          | `condition ? a : b`
          x = [v for v in range(3)]     | there are no comprehensions
          f = lambda x: x               | `x => x + 1`
          int x = 1                     | write `x = ...`
          let x = 1                     | `const x = 1`
          x = 1; x++                    | `x += 1`
          /* why */                     | a comment starts with `#`
          \"""why\"""                     | a comment starts with `#`
          x = 1 + \\                     | a line that ends in an operator
          """)
  void aHabitFromAnotherLanguageGetsAHint(String program, String hint) throws IOException {
    String err = Run.heddle("check", write("p.hed", program)).err();
    assertTrue(err.lines().anyMatch(line -> line.contains("hint:") && line.contains(hint)), err);
  }

  @Test
  void inTheProjectItFindsOnlyTheMistakesThatTestsExpect() throws IOException {
    assertEquals(new Run(0, "", ""), Run.heddle("check", Run.ROOT.resolve("examples").toString()));
    Matcher report = POSITION.matcher(Run.heddle("check", Program.FOLDER.toString()).err());
    int count = 0;
    for (; report.find(); count++) {
      String line =
          Files.readAllLines(Path.of(report.group(1))).get(Integer.parseInt(report.group(2)) - 1);
      assertTrue(line.contains("#!") || line.contains("catch"), report.group());
    }
    assertTrue(count >= 15, count + " reports");
  }

  @Test
  void itReportsEachErrorOnceFollowsImportsAndRunsNothing() throws IOException {
    Path written = folder.resolve("written.txt");
    String bad = write("bad.hed", "\uFEFFx = (\"😀\" + * 2)\r\nprint(x, y)\r\n");
    String main = write("p.hed", "write_text(\"" + written + "\", \"\")\nimport \"bad.hed\"\n");
    String report =
        """
        %1$s:1:12: error: expected an expression, but found `*`
            1 | x = ("😀" + * 2)
              |            ^
        %1$s:2:10: error: `y` is not defined
            2 | print(x, y)
              |          ^
        """
            .formatted(bad);
    assertEquals(new Run(1, "", report), Run.heddle("check", main));
    assertEquals(new Run(1, "", report), Run.heddle("check", main, folder.toString(), bad));
    assertFalse(Files.exists(written));
  }

  @Test
  void anImportThatFailsIsTheOnlyError() throws IOException {
    Files.write(folder.resolve("latin.hed"), new byte[] {'#', (byte) 0xe9});
    Map.of("latin.hed", "not UTF-8", "gone.hed", "no file", ".", "a folder", "a\\u{0}", "Nul")
        .forEach((path, words) -> {
          String file = assertDoesNotThrow(() -> write("p.hed", "import \"" + path + "\"\nf()"));
          String err = Run.heddle("check", file).err();
          assertEquals(1, POSITION.matcher(err).results().count(), err);
          assertTrue(err.contains(words), err);
        });
  }

  @Test
  void aLinkedProgramImportsWhatItsRunImports() throws IOException {
    Path target = Path.of(write("p.hed", "import \"lib.hed\"; scale(1)"));
    Path link = Files.createDirectory(folder.resolve("other")).resolve("link.hed");
    Files.createSymbolicLink(link, target);
    assertEquals(
        Run.heddle(link.toString()).status(), Run.heddle("check", link.toString()).status());
  }

  @Test
  void aCommentNamesTheGlobalsThatJavaSets() throws IOException {
    Run run =
        Run.heddle("check", write("p.hed", "# globals: rows, len\r\nprint(rows, len(), cols)"));
    assertEquals(1, POSITION.matcher(run.err()).results().count(), run.err());
    assertTrue(run.err().contains("`cols` is not defined"), run.err());
  }

  @Test
  void theDeepestProgramsAreChecked() throws IOException {
    String deep = "fn f() {".repeat(990) + "}".repeat(990) + "\nx = 1" + " + 1".repeat(990);
    assertEquals(new Run(0, "", ""), Run.heddle("check", write("p.hed", deep)));
  }

  @ParameterizedTest
  @CsvSource({
    "check, give files or folders",
    "check nowhere.hed, there is no file",
    "check --fix a.hed, unknown option",
    "fmt --chek a.hed, did you mean --check?",
    "lsp a.hed, alone",
    "chek, did you mean check?",
    "--no-jit fmt a.hed, must be the first word"
  })
  void wrongUsageExitsWithTwo(String line, String words) {
    Run run = Run.heddle(line.split(" "));
    assertEquals(2, run.status());
    assertTrue(run.err().contains(words), run.err());
  }
}
