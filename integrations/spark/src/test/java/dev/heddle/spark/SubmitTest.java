package dev.heddle.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark's own launcher, with nothing of Heddle but the one jar. */
class SubmitTest {
  private static String submit(int status, String... arguments) throws Exception {
    Process process =
        new ProcessBuilder(
                Stream.concat(
                        Stream.of(
                            "./submit",
                            "--master",
                            "local[2]",
                            "--driver-java-options",
                            "-XX:TieredStopAtLevel=1"),
                        Stream.of(arguments))
                    .toList())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertEquals(status, process.waitFor(), output);
    return output;
  }

  @Test
  void theExampleFindsItsClusters() throws Exception {
    String output = submit(0, "../../examples/kmeans/KMeans.java", "5000");
    // The noise has variance 1 on each of 8 axes.
    assertTrue(
        output.matches(
            "(?s).*distance (7\\.9|8\\.0)\\d+, sizes \\[1000, 1000, 1000, 1000, 1000]\n"),
        output);
  }

  @Test
  void theJarRunsAFile(@TempDir Path folder) throws Exception {
    Path program = Files.writeString(folder.resolve("broken.hed"), "fn f(t) { return + }");
    String output = submit(1, program.toString(), "f", "in", "out");
    assertTrue(output.contains("broken.hed:1:18: error"), output);
  }
}
