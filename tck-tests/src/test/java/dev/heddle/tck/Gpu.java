package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The GPU that tests may use: a real one, or a simulator that stands in for the driver. */
final class Gpu {
  static final boolean IS_PRESENT = Run.heddle("devices").out().contains("cuda    device");
  static final boolean IS_SIMULATED = System.getenv("CUDA_SIM_DIR") != null;

  private Gpu() {}

  static void require() {
    require(IS_PRESENT, "there is no CUDA device");
  }

  /** For tests that read the simulator's trace, or cap its memory. */
  static void requireSimulator() {
    require(IS_SIMULATED, "the tests are not running under the CUDA simulator");
  }

  private static void require(boolean found, String missing) {
    assertTrue(found || !Boolean.getBoolean("heddle.requireGpu"), missing);
    assumeTrue(found, missing);
  }

  /** Holds a program's output, status, report and counts to the interpreter's. */
  static void compare(Program program, Path folder) throws IOException {
    Path counts = folder.resolve("counts.lcov");
    Run expected = program.run("--backend=interp", "--coverage=" + counts);
    String expectedCounts = Files.readString(counts);
    for (String option : List.of("--threads=1", "-g", "--coverage=" + counts)) {
      Run actual = program.run("--backend=cuda", option);
      program.check(actual);
      // Another work-item may fail first, and then with other values.
      if (workItem(actual).equals(workItem(expected))) {
        assertEquals(expected, actual, option);
      }
    }
    if (expected.status() == 0) {
      assertEquals(expectedCounts, Files.readString(counts));
    }
  }

  /** Programs that reach the code which only a GPU runs. */
  static List<Path> ownPrograms() throws IOException {
    try (Stream<Path> files = Files.list(Run.ROOT.resolve("tck-tests/src/test/resources/gpu"))) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }

  static void compare(Path program) {
    Run expected = Run.heddle("--backend=interp", program.toString());
    assertEquals(new Run(0, expected.out(), ""), expected);
    assertEquals(expected, Run.heddle("--backend=cuda", program.toString()));
  }

  private static List<String> workItem(Run run) {
    return run.err().lines().filter(line -> line.matches(" *in (work-item|element) .*")).toList();
  }
}
