package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A test program. {@code #> text} is its next line of output. {@code #! words} marks the line where
 * it must fail, and {@code #~ words} one where it must warn, with a report that holds each word.
 */
record Program(Path file) {
  static final Path FOLDER = Run.ROOT.resolve("tck-tests/src/test/resources/programs");

  private static final Pattern OUTPUT = Pattern.compile("#> ?(.*)");
  private static final Pattern REPORT = Pattern.compile("#([!~]) (.*)");

  /** Files in a folder named {@code lib} are only imported. */
  static List<Program> under(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(file -> file.toString().endsWith(".hed") && !file.getParent().endsWith("lib"))
          .sorted()
          .map(Program::new)
          .toList();
    }
  }

  /** Those that compile a kernel, unless they fail first. */
  static List<Program> withKernels() throws IOException {
    List<Program> programs = new ArrayList<>();
    for (String folder :
        List.of("core", "groups", "kernels", "elements", "errors", "arrays", "programs")) {
      for (Program program : under(FOLDER.resolve(folder))) {
        if (folder.equals("arrays") || Files.readString(program.file()).contains("kernel ")) {
          programs.add(program);
        }
      }
    }
    return programs;
  }

  String name() {
    return FOLDER.relativize(file).toString();
  }

  Run run(String... options) {
    return Run.heddle(
        Stream.concat(Arrays.stream(options), Stream.of(file.toString())).toArray(String[]::new));
  }

  void check(Run run) throws IOException {
    List<String> lines = Files.readAllLines(file);
    List<String> expected = new ArrayList<>();
    List<String> reports =
        new ArrayList<>(
            run.err().isEmpty() ? List.of() : List.of(run.err().split("(?m)^(?=\\S)", 0)));
    int status = 0;
    for (int number = 1; number <= lines.size(); number++) {
      Matcher output = OUTPUT.matcher(lines.get(number - 1));
      Matcher marker = REPORT.matcher(lines.get(number - 1));
      if (output.find()) {
        expected.add(output.group(1));
      } else if (marker.find()) {
        boolean isError = marker.group(1).equals("!");
        status = isError ? 1 : status;
        assertFalse(reports.isEmpty(), "no report for line " + number);
        checkReport(reports.removeFirst(), number, isError ? "error" : "warning", marker.group(2));
      }
    }
    assertEquals(List.of(), reports, "reports that the program does not expect");
    assertEquals(String.join("\n", expected), run.out().stripTrailing());
    assertEquals(status, run.status());
  }

  private void checkReport(String report, int line, String severity, String words) {
    assertTrue(
        report.matches("(?s)" + Pattern.quote(file + ":" + line) + ":\\d+: " + severity + ": .*"),
        report);
    // The excerpt holds the comment itself, and positions hold numbers, so neither counts.
    String said = report.replaceAll("#[!~] .*|\\S+\\.hed:\\d+(:\\d+)?", "");
    for (String word : words.split(" +", -1)) {
      assertTrue(said.contains(word), "`" + word + "` is missing from\n" + report);
    }
  }
}
