package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The outside programs that tests run. */
final class Tools {
  private Tools() {}

  /**
   * Gives the program's file. If there is none, it skips the test, or fails it under {@code
   * heddle.requireTools}.
   */
  static Path require(String name) {
    Optional<Path> found =
        Arrays.stream(System.getenv("PATH").split(":", -1))
            .map(folder -> Path.of(folder, name))
            .filter(Files::isExecutable)
            .findFirst();
    assertTrue(
        found.isPresent() || !Boolean.getBoolean("heddle.requireTools"),
        name + " is not on the PATH");
    assumeTrue(found.isPresent(), name + " is not on the PATH");
    return found.orElseThrow();
  }

  /** The output of a program that must succeed without a word on standard error. */
  static String run(String... command) throws IOException, InterruptedException {
    require(command[0]);
    Run run = Run.process(new ProcessBuilder(command));
    assertEquals(new Run(0, run.out(), ""), run, String.join(" ", command));
    return run.out();
  }

  static List<Path> files(Path folder, String ending) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(ending)).sorted().toList();
    }
  }
}
