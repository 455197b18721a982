package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code --coverage}. In a program here, {@code # N} is the count that its line must get. */
class CoverageTest {
  private static final String PROGRAM =
      """
      const WIDE = false                                  # 1
      fn clip(v) {                                        # 70
          if v > 60 or v < 3 {                            # 70
              return 0                                    # 12
          }
          return v                                        # 58
      }
      fn unused() { return 1 }                            # 0
      @group(10)
      kernel work[i](f, rw x) {                           # 70
          tile = shared(10, i64)                          # 70
          folded = 2 * 3                                  # 70
          tile[local_id()] = clip(i)                      # 70
          barrier()                                       # 70
          s = 0                                           # 70
          if WIDE {                                       # 70
              s = 1                                       # 0
          } else if i >= 65 {                             # 70
              return                                      # 5
          }
          for k in range(i % 3) { s += k }                # 65
          for part in (1, 2) {                            # 65
              s += part                                   # 130
          }
          x[i] = f(s) + i64(exp(0.0 * i))                 # 65
      }
      kernel idle[i](rw x) {                              # 0
          x[i] = 1                                        # 0
      }
      square = v => v * v                                 # 65
      work(square, zeros(70, i64))                        # 1
      """;

  @TempDir private Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"--backend=interp", "--backend=cpu", "--threads=3", "-g"})
  void countsEveryWorkItemThatRanALine(String option) throws IOException {
    List<String> report = report(PROGRAM, option);
    List<String> lines = PROGRAM.lines().toList();
    assertEquals(
        IntStream.range(0, lines.size())
            .filter(i -> lines.get(i).contains("#"))
            .mapToObj(i -> "DA:" + (i + 1) + "," + lines.get(i).split("# ", -1)[1])
            .toList(),
        records(report, "DA:"));
    assertEquals(
        List.of("FNDA:70,clip", "FNDA:0,unused", "FNDA:70,work", "FNDA:0,idle", "FNDA:65,lambda"),
        records(report, "FNDA:"));
    assertEquals(
        "3,0,0,9 3,0,1,61 3,1,0,12 3,1,1,58 16,0,0,0 16,0,1,70 18,0,0,5 18,0,1,65 21,0,0,64 21,0,1,65 22,0,0,130 22,0,1,65",
        String.join(" ", records(report, "BRDA:")).replace("BRDA:", ""));
    assertEquals(List.of("SF:" + folder.resolve("program.hed")), records(report, "SF:"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--backend=interp", "--backend=cpu", "-g"})
  void countsElementsAndNothingOfTheirLoop(String option) throws IOException {
    String program =
        """
        kernel half(read e, inc sums, inc total) {
            if e[0] % 4 == 0 { return }
            sums[0] += 0.5
            total[0] += 1
        }
        half(arange(200), via(zeros(1), zeros(200, i32)), whole(zeros(1)))
        """;
    List<String> report = report(program, option);
    assertEquals(List.of("FNDA:200,half"), records(report, "FNDA:"));
    assertEquals(List.of("BRDA:2,0,0,50", "BRDA:2,0,1,150"), records(report, "BRDA:"));
    assertEquals(
        List.of("DA:1,200", "DA:2,200", "DA:3,150", "DA:4,150", "DA:6,1"), records(report, "DA:"));
    assertEquals(1, records(report, "SF:").size());
  }

  @TestFactory
  Stream<DynamicTest> everyBackendCountsAlike() throws IOException {
    return Program.withKernels().stream()
        .filter(program -> !program.name().contains("error"))
        .map(program ->
            DynamicTest.dynamicTest(
                program.name(),
                () -> {
                  Set<String> reports = new HashSet<>();
                  for (String backend : Run.BACKENDS) {
                    Path file = folder.resolve(backend + ".lcov");
                    program.check(program.run("--backend", backend, "--coverage", file.toString()));
                    reports.add(Files.readString(file));
                  }
                  assertEquals(1, reports.size(), reports.toString());
                }));
  }

  @Test
  void genhtmlReadsTheReport() throws IOException, InterruptedException {
    report(PROGRAM, "--backend=cpu");
    Tools.require("genhtml");
    Run run =
        Run.process(
            new ProcessBuilder(
                "genhtml", "--branch-coverage", "-o", folder + "/html", folder + "/out.lcov"));
    assertEquals(0, run.status(), run.err());
    assertTrue(
        run.out().matches("(?s).*20 of 24 lines.*3 of 5 functions.*11 of 12 branches.*"),
        run.out());
  }

  @Test
  void isWrittenWhenTheProgramFails() throws IOException {
    Path file = folder.resolve("new/out.lcov");
    Run run =
        Run.heddle(
            "--backend=cpu",
            "--coverage=" + file,
            "-e",
            "kernel k[i](rw x) {\nx[i + 1] = 1\n}\nk(zeros(1))\nprint(1)");
    assertEquals(1, run.status());
    assertEquals(
        List.of("DA:1,1", "DA:2,1", "DA:4,1", "DA:5,0"), records(Files.readAllLines(file), "DA:"));
  }

  @Test
  void importedFilesAndNamesakesAreKeptApart() throws IOException {
    Files.writeString(folder.resolve("lib.hed"), "f = x => x\ng = x => -x\n");
    List<String> report =
        report(
            "import \"lib.hed\"\nkernel k[i](rw x) { x[i] = g(i) }\nk(zeros(5))", "--backend=cpu");
    assertEquals(
        List.of("FNDA:0,lambda@1:5", "FNDA:5,lambda@2:5", "FNDA:5,k"), records(report, "FNDA:"));
    assertEquals(2, records(report, "SF:").size());
  }

  @Test
  void aBadDestinationIsRefusedBeforeTheProgramRuns() throws IOException {
    Path source = Files.writeString(folder.resolve("precious.hed"), "print(1)");
    for (Path destination : List.of(folder, source)) {
      Run run = Run.heddle("--coverage", destination.toString(), source.toString());
      assertEquals(new Run(1, "", run.err()), run);
      assertTrue(run.err().contains(destination.toString()), run.err());
    }
    assertEquals("print(1)", Files.readString(source));
  }

  private List<String> report(String program, String option) throws IOException {
    Path file = Files.writeString(folder.resolve("program.hed"), program);
    assertEquals(
        new Run(0, "", ""),
        Run.heddle(option, "--coverage", folder + "/out.lcov", file.toString()));
    return Files.readAllLines(folder.resolve("out.lcov"));
  }

  private static List<String> records(List<String> report, String kind) {
    return report.stream().filter(line -> line.startsWith(kind)).toList();
  }
}
