package dev.heddle.tck.generated;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Holds a backend's coverage counts to the interpreter's, on generated programs that do not fail.
 */
public final class CountComparison {
  private CountComparison() {}

  /** Gives the report of each program that differs. {@code folder} takes the LCOV files. */
  public static List<String> differences(String backend, long firstSeed, int count, Path folder)
      throws IOException {
    return differences(backend, Campaign.seeds(firstSeed, count), folder);
  }

  static List<String> differences(String backend, long[] all, Path folder) throws IOException {
    List<Long> seeds;
    try (Runner runner = new Runner("interp", 1)) {
      seeds =
          LongStream.of(all)
              .filter(seed ->
                  runner.run(Generator.generate(seed).source()).kind() == Outcome.Kind.FINISHED)
              .boxed()
              .toList();
    }
    List<String> expected = counts("interp", seeds, folder);
    List<String> actual = counts(backend, seeds, folder);
    if (expected.size() != seeds.size() + 1) {
      throw new AssertionError("a program is missing from the counts");
    }
    return expected.stream().filter(report -> !actual.contains(report)).toList();
  }

  private static List<String> counts(String backend, List<Long> seeds, Path folder)
      throws IOException {
    Path file = folder.resolve(backend + ".lcov");
    try (Runner runner = new Runner(backend, 2, Map.of("heddle.Coverage", file.toString()))) {
      seeds.forEach(seed -> runner.run(Generator.generate(seed).source(), seed + ".hed"));
    }
    return List.of(Files.readString(file).split("end_of_record", -1));
  }
}
