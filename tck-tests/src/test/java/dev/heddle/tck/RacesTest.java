package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code --check-races} reports each kind of race, and nothing else. */
class RacesTest {
  @TempDir private Path folder;

  /** Runs {@code body} for four work-items, in groups of two if it uses groups. */
  private static Run launch(String parameters, String body, String arguments) {
    return Run.heddle(
        "--check-races",
        "-e",
        "x = zeros(8, i64); m = reshape(x, (4, 2)); @group(2) kernel k[i](%s) {\n%s\n}\nk[4](%s)"
            .formatted(parameters, body.replace(" // ", "\n"), arguments));
  }

  @TestFactory
  Stream<DynamicTest> theTestProgramsHaveNoRaceAndKeepTheirResults() throws IOException {
    return Program.under(Program.FOLDER).stream()
        .map(program ->
            DynamicTest.dynamicTest(
                program.name(), () -> program.check(program.run("--check-races"))));
  }

  @Test
  void theReportNamesTheElementBothPositionsAndBothWorkItems() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("blur.hed"),
            """
            fn above(a, r, c) { return a[r - 1, c] }
            kernel blur[r, c](rw a) {
                a[r, c] = above(a, r, c)
            }
            blur[1:3, 5:7](zeros((3, 8)))
            """);
    Run run = Run.heddle("--check-races", file.toString());
    assertEquals(1, run.status());
    assertEquals(
        """
        blur.hed:1:28: error: data race on `a[1, 5]`: work-item (2, 5) reads it here, \
        and work-item (1, 5) writes it at blur.hed:3:5
            1 | fn above(a, r, c) { return a[r - 1, c] }
              |                            ^^^^^^^^^^^
          in `above`, called at blur.hed:3:15
          in work-item (2, 5) of kernel `blur`, launched at blur.hed:5:1
          hint: work-items run in no set order; write to a second array, or use two launches
        """,
        run.err().replace(file.toString(), "blur.hed"));
  }

  /** The body starts on line 2, and {@code //} stands for a line break. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a    | x | a[0] = 1                       | 2:1 `a[0]` (1) writes (0) writes 2:1   | only one work-item
          a    | x | a[i] = 1 // a[i + 1] = 2       | 2:1 `a[1]` (1) writes (0) writes 3:1   | only one work-item
          a    | x | a[i] = a[i + 1]                | 2:1 `a[1]` (1) writes (0) reads 2:8    | second array
          a    | x | a[i + 1] = a[i]                | 2:12 `a[1]` (1) reads (0) writes 2:1   | second array
          a    | x | v = a[0] // if i == 3 { a[0] = v } | 3:13 `a[0]` (3) writes (0) reads 2:5 | second array
          a    | x | a[0] += i                      | 2:1 `a[0]` (1) reads (0) writes 2:1    | `inc`
          a    | x | a[0] = a[0] + i                | 2:8 `a[0]` (1) reads (0) writes 2:1    | `atomic_add`
          a    | x | a += 1                         | 2:1 `a[0]` (1) reads (0) writes 2:1    | `inc`
          a    | x | a[0] = max(a[0], i)            | 2:12 `a[0]` (1) reads (0) writes 2:1   | parameter `max`
          a    | x | a[0] ^= i                      | 2:1 `a[0]` (1) reads (0) writes 2:1    | atomic
          a    | x | atomic_add(a[0], 1) // v = a[0] | 2:1 `a[0]` (1) updates (0) reads 3:5  | `atomic_load`
          a    | x | if i == 0 { a[0] = 1 } // atomic_load(a[0]) | 3:13 `a[0]` (1) reads (0) writes 2:13 | both accesses atomic
          a    | x | a[i:i + 2] = 1                 | 2:1 `a[1]` (1) writes (0) writes 2:1   | only one work-item
          'a: [4, 2]' | m | a[i] = a[0]                    | 2:8 `a[0, 0]` (1) reads (0) writes 2:1 | second array
          a    | x | a[i] = sum(a[i:])              | 2:1 `a[1]` (1) writes (0) reads 2:8    | second array
          a    | x | a[i] = dot(a, a)               | 2:8 `a[0]` (1) reads (0) writes 2:1    | second array
          'a: [4, 2]' | m | v = a[0] * 2 // a[i, 1] = 1    | 2:5 `a[0, 1]` (1) reads (0) writes 3:1 | second array
          a    | x | a[i] = 1 // print(a[i:])       | 2:1 `a[1]` (1) writes (0) reads 3:1    | second array
          a    | x | for v in a[i:] { continue } // a[i] = 1 | 3:1 `a[1]` (1) writes (0) reads 2:10 | second array
          a    | m | a.T[1, i] = a[1, 1] | 2:1 `a[1, 1]` (1) writes (0) reads 2:13 | second array
          a, b | x[::-2], m | a[i] = b[2, 1]        | 2:1 `a[1]`, `b[2, 1]` (1) writes (0) reads 2:8 | second array
          a    | x[1:] | a[i] = x[i]                | 2:8 `a[0]`, `x[1]` (1) reads (0) writes 2:1 | second array
          a    | {u: x} | a.u[0] = i                | 2:1 `a.u[0]` (1) writes (0) writes 2:1 | only one work-item
          a    | x | a[i] = 1 // barrier() // v = a[3 - i] | 2:1 `a[2]` (2) writes (1) reads 4:5 | different groups
          a    | x | a[i] = local_id() // v = a[i ^ 1] | 2:1 `a[1]` (1) writes (0) reads 3:5 | `barrier()` is missing
          a    | x | s = shared(2) // s[local_id()] = 1 // v = s[0] | 4:5 shared `s[0]` (1) reads (0) writes 3:1 | `barrier()` is missing
          a    | x | s = shared(2) // s[0] += 1     | 3:1 shared `s[0]` (1) reads (0) writes 3:1 | `group_sum`
          a    | x | s = shared(2) // for t in range(2) { // s[local_id()] = t // barrier() // v = s[1 - local_id()] // } | 6:5 shared `s[0]` (1) reads (0) writes 4:1 | `barrier()` is missing
          a    | x | s = shared(2) // v = s[0] // barrier() // v = s[0] // if i == 1 { s[0] = 1 } | 6:13 shared `s[0]` (1) writes (0) reads 5:5 | `barrier()` is missing
          """)
  void aRaceIsReported(
      String parameters, String arguments, String body, String facts, String hint) {
    Run run = launch(parameters, body, arguments);
    assertEquals(1, run.status());
    String found =
        Pattern.compile("(?<=<command>:)\\d+:\\d+|shared|`[^`]*`,?|\\(\\d\\) \\w+")
            .matcher(run.err().lines().findFirst().orElseThrow())
            .results()
            .map(result -> result.group())
            .collect(Collectors.joining(" "));
    assertEquals(facts, found, run.err());
    assertTrue(run.err().lines().toList().getLast().contains(hint), run.err());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a           | x                | a[i] = a[7] + a[i] // a[i] += 1
          a, b        | m[:, 0], m[:, 1] | a[i] = sum(b)
          a, b        | x, m.T           | a[2 * i] = b[0, i]
          inc a, b    | x[::2], x[1::2]  | a[0] += 1 // a += 2 // b[i] = 1
          min a, max b, c | x[:1], x[1:2], x[2:] | a[0] = min(a[0], i) // b[0] = max(b[0], i) // c[i] = 1
          a           | x                | atomic_add(a[0], 1) // atomic_max(a[0], atomic_load(a[0]))
          a           | x                | a[i] = atomic_load(a[7]) + a[7]
          a           | x                | p = zeros(2, i64) // p[0] = i // a[i] = p[0]
          a           | x                | a[i] = 1 // barrier() // v = a[i ^ 1] // barrier() // a[i] = v
          a           | x                | a[i] = 1 // v = group_sum(1) + a[i ^ 1]
          a           | x                | if local_id() == 1 { a[i] = 1; return } // barrier() // a[i + 1] = 2
          a           | x                | s = shared(1) // if local_id() == 0 { s[0] = i } // barrier() // v = s[0]
          a           | x                | s = shared(1, i64) // atomic_add(s[0], 1) // barrier() // a[i] = s[0]
          """)
  void orderedOrHarmlessAccessesAreNoRace(String parameters, String arguments, String body) {
    assertEquals(new Run(0, "", ""), launch(parameters, body, arguments));
  }

  @Test
  void aLaunchIsOrderedAfterTheOneBeforeAndARaceLeavesTheContextUsable() {
    try (Context context =
        Context.newBuilder("heddle").option("heddle.CheckRaces", "true").build()) {
      context.eval("heddle", "kernel k[i](a, by) { a[(i + by) % 4] += 1 }; a = zeros(4, i64)");
      assertEquals(8, context.eval("heddle", "k(a, 0); k(a, 1); sum(a)").asLong());
      PolyglotException race =
          assertThrows(PolyglotException.class, () -> context.eval("heddle", "k[5](a, 0)"));
      assertEquals("a[(i + by) % 4]", race.getSourceLocation().getCharacters().toString());
      assertEquals(4, context.eval("heddle", "a[:] = 0; k(a, 2); sum(a)").asLong());
    }
  }

  @Test
  void coverageLeavesThePositionsAsTheyAre() {
    String program =
        "kernel k[i](a) {\n    for v in a[i:] {\n        w = v\n    }\n    a[i] = 1\n}\nk(zeros(2))";
    Run run = Run.heddle("--check-races", "--coverage=" + folder.resolve("lcov"), "-e", program);
    assertTrue(run.err().contains("work-item (0) reads it at <command>:2:14\n"), run.err());
  }

  @Test
  void onlyTheElementsThatAreTouchedTakeRoom() {
    String program = "kernel k[i](a) { a[i % 1000 * 1000000] = 1 }; k[1001](zeros(1000000000, u8))";
    assertTrue(Run.heddle("--check-races", "-e", program).err().contains("data race on `a[0]`"));
  }

  @Test
  void aBackendThatWasNamedIsSetAsideWithOneNote() {
    String program = "kernel k[i](a) { a[i ^ 1] = i }; a = zeros(2); k(a); k(a); print(a)";
    assertEquals(
        new Run(
            0,
            "[1.0, 0.0]\n",
            "heddle: note: launches that may have races are interpreted, and not run on `cpu`\n"),
        Run.heddle("--check-races", "--backend=cpu", "-e", program));
  }

  /** The note of the test above shows whether any launch was watched. */
  @Test
  void launchesThatCannotRaceAreCompiled() {
    String program =
        """
        x, m = zeros(64), zeros((10, 10))
        kernel stencil[r, c](read old, write new) { new[r, c] = old[max(r - 1, 0), c] }
        stencil(m[:5], m[5:][::-1].T.T)
        kernel rows[i](rw a, read order, inc total) {
            a[i] /= 1 + sum(a[i]) + x[order[i]]
            total[order[i]] += 1
        }
        rows[10](m, zeros(10, i64), zeros(1))
        kernel pieces[i](a, n, count) {
            for k in range(i * n, i * n + n) { a[2 * k] = a[2 * k + 1] }
            atomic_add(count[0], 1)
        }
        pieces[4](x, 8, zeros(1, i64))
        kernel flat[i](a, b, c) {
            a[i // 10, i % 10] = 1
            b[(i + 1) % 64] = 1
            if i == 0 { c[0] = 1 }
        }
        flat[64](m, x, zeros(1))
        @group(4)
        kernel tiles[i](a, sums, n) {
            tile = shared(4)
            for t in range(n) {
                tile[local_id()] = a[i]
                barrier()
                a[i] = tile[3 - local_id()]
                barrier()
            }
            if local_id() == 0 { sums[group_id()] = tile[0] }
        }
        tiles[64](x, zeros(16), 3)
        kernel element(write own, read other) { own[0] = other[0] }
        element(x[:2], via(m, [3, 3]))
        print(sum(map(v => v + 1, x)))
        """;
    assertEquals(
        new Run(0, "128.0\n", ""), Run.heddle("--check-races", "--backend=cpu", "-e", program));
  }

  /** No launch is long, so only their sum can bring the line up. */
  @Test
  @Timeout(120)
  void manyShortLaunchesShowTheirProgressAndEraseIt() {
    ByteArrayOutputStream terminal = new ByteArrayOutputStream();
    try (Context context =
        Context.newBuilder("heddle")
            .option("heddle.CheckRaces", "true")
            .option("heddle.Progress", "true")
            .err(terminal)
            .build()) {
      context.eval("heddle", "kernel swap[i](a) { a[i ^ 1] = i }; a = zeros(1000)");
      while (!terminal.toString(StandardCharsets.UTF_8).contains("%")) {
        context.eval("heddle", "for step in range(100) { swap(a) }");
      }
      String shown = terminal.toString(StandardCharsets.UTF_8);
      assertTrue(
          Pattern.compile("checking races, launch \\d+: kernel `swap`  \\[[#.]+] \\d+%  \\d+ s")
              .matcher(shown)
              .find(),
          shown);
      assertTrue(shown.endsWith("\r\033[K"), shown);
    }
  }

  /** Each would pass a proof that overlooked one thing. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a, b | x[3:], x | a[i] = b[i + 4]
          a    | x        | a[i] = (a * 2)[7]
          a    | zeros(200) | a[u8(i) * u8(128)] = 1
          a    | x        | s = shared(2) // for t in range(len(a)) { // s[local_id()] = t // barrier() // v = s[1 - local_id()] // }
          """)
  void aRaceThatIsEasyToProveAwayIsReported(String parameters, String arguments, String body) {
    String report = launch(parameters, body, arguments).err();
    assertTrue(report.contains("data race"), report);
  }

  @Test
  void anUncheckedKernelIsAlwaysWatched() {
    String program = "@unchecked kernel k[i](a) { a[i + 4] = 1 }; k(zeros(4))";
    Run run = Run.heddle("--check-races", "--backend=cpu", "-e", program);
    assertTrue(run.err().contains("index 4 is out of bounds"), run.err());
  }
}
