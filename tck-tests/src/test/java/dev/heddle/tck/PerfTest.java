package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real {@code perf}, on a JVM that runs with {@code --perf}. */
class PerfTest {
  @TempDir private Path folder;

  private String perf(String... arguments) throws IOException, InterruptedException {
    Run run =
        Run.process(
            new ProcessBuilder(Stream.concat(Stream.of("perf"), Stream.of(arguments)).toList())
                .directory(folder.toFile()));
    assertEquals(0, run.status(), run.err());
    return run.out();
  }

  private static void assertFinds(String pattern, String text) {
    assertTrue(Pattern.compile(pattern).matcher(text).find(), text);
  }

  @Test
  @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void namesKernelsAndOrdinaryFunctionsWithTheirLines() throws IOException, InterruptedException {
    Tools.require("perf");
    Tools.require("addr2line");
    Run trial = Run.process(new ProcessBuilder("perf", "stat", "--event=cpu-clock:u", "true"));
    assumeTrue(trial.status() == 0, "this machine does not let perf sample: " + trial.err());
    String printed =
        perf(
            "record",
            "--output=samples",
            "--event=cpu-clock:u",
            "--no-buildid-cache",
            Run.ROOT.resolve("heddle").toString(),
            "--perf=co de",
            "--compile=always",
            GdbSession.PROGRAMS.resolve("hot.hed").toString());
    assertEquals("295435\n", printed);
    String files;
    try (Stream<Path> listed = Files.list(folder.resolve("co de"))) {
      files = listed.map(Path::toString).collect(Collectors.joining(",", "--dsos=", ""));
    }
    String report = perf("report", "--input=samples", "--stdio", "--sort=symbol");
    assertFinds("\\[\\.] walk\\.1", report);
    assertFinds("\\[\\.] heddle_churn", report);
    String samples = perf("script", "--input=samples", "--fields=ip,sym,srcline", files);
    assertFinds("walk\\.1\\s+hot\\.hed:2\n", samples);
    assertFinds("heddle_churn\\w+\\s+hot\\.hed:13\n", samples);
  }

  @Test
  void aFolderThatCannotBeMadeIsRefusedAtOnce() throws IOException {
    Path file = Files.createFile(folder.resolve("taken"));
    Run run = Run.heddle("--perf=" + file, "-e", "print(1)");
    assertEquals("", run.out());
    assertTrue(run.err().contains("cannot write perf's files to"), run.err());
  }
}
