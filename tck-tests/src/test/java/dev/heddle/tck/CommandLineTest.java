package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The options, the exit status, and files as users save them. */
class CommandLineTest {
  private static final String KERNEL =
      "kernel k[i](write a) { a[i] = i }; a = zeros(3); k(a); print(a)";

  @TempDir private Path folder;

  @Test
  void wordsAfterTheFileAreTheProgramsOwn() throws IOException {
    Path file = Files.writeString(folder.resolve("a \"b\" α.hed"), "print(args)");
    assertEquals(
        new Run(0, "(\"--threads=0\", \"@x\")\n", ""),
        Run.heddle("run", file.toString(), "--threads=0", "@x"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void aByteOrderMarkAndLineEndsChangeNothing(String lineEnd) throws IOException {
    String text =
        "\uFEFFcaf\u00e9 = 1 +\n\t2 # note\nprint(cafe\u0301)\n\tmissing\n".replace("\n", lineEnd);
    Path file = Files.writeString(folder.resolve("saved.hed"), text);
    String report =
        file + ":4:2: error: `missing` is not defined\n    4 | \tmissing\n      | \t^^^^^^^\n";
    assertEquals(new Run(1, "3\n", report), Run.heddle(file.toString()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "ISO-8859-1"})
  void anotherEncodingIsNamedAsTheCause(String encoding) throws IOException {
    Path file = Files.write(folder.resolve("saved.hed"), "print(\"caf\u00e9\")".getBytes(encoding));
    Path importer = Files.writeString(folder.resolve("main.hed"), "import \"saved.hed\"");
    for (Path program : List.of(file, importer)) {
      Run run = Run.heddle(program.toString());
      assertNotEquals(0, run.status());
      assertTrue(run.err().contains("UTF-8"), run.err());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--backnd=cpu, did you mean --backend?",
    "--porfile, did you mean --profile?",
    "--nojit, did you mean --no-jit?",
    "--backend=gpu, interp",
    "--compile=cold, always",
    "--threads=0, threads",
    "--threads=two, threads",
    "--max-memory=lots, lots",
    "nowhere.hed, no such file",
    "device, did you mean devices?",
    "help, did you mean --help?",
    "devices, alone",
    "., folder"
  })
  void wrongUsageExitsWithTwo(String argument, String words) {
    Run run = Run.heddle(argument, "-e", "1");
    assertEquals(2, run.status());
    assertTrue(run.err().contains(words), run.err());
  }

  @Test
  void aBackendThatIsNotThereIsAnErrorAndNoFallback() throws IOException, InterruptedException {
    ProcessBuilder command =
        new ProcessBuilder(Run.ROOT.resolve("heddle").toString(), "--backend=cuda", "-e", KERNEL);
    command.environment().put("CUDA_VISIBLE_DEVICES", "-1");
    Run run = Run.process(command);
    assertEquals(1, run.status());
    assertEquals("", run.out());
    assertTrue(run.err().contains("`cuda` backend is not available"), run.err());
  }

  @Test
  void dumpWritesEveryStageOfEachVersion() throws IOException {
    Path dump = folder.resolve("new/dump");
    assertEquals(
        0,
        Run.heddle("--dump", dump.toString(), "-e", KERNEL + "; k(a); k(zeros(2, u8))").status());
    List<String> expected =
        Stream.of("k.1.", "k.2.")
            .flatMap(stem ->
                Stream.of("ir", "ll", "o", "opt.ll", "ptx", "s", "schedule", "source.ir")
                    .map(stem::concat))
            .toList();
    try (Stream<Path> files = Files.list(dump)) {
      assertEquals(expected, files.map(file -> file.getFileName().toString()).sorted().toList());
    }
  }

  @Test
  void dumpIntoAFileIsAnError() throws IOException {
    Run run =
        Run.heddle("--dump", Files.createFile(folder.resolve("taken")).toString(), "-e", KERNEL);
    assertEquals(1, run.status());
    assertTrue(run.err().contains("cannot write the dump"), run.err());
  }

  @Test
  void theScriptWorksThroughALinkFromAnotherFolderAndIsQuiet()
      throws IOException, InterruptedException {
    Path link = Files.createSymbolicLink(folder.resolve("a link"), Run.ROOT.resolve("heddle"));
    Files.writeString(folder.resolve("p.hed"), KERNEL + "; print(\"α\", args)");
    ProcessBuilder command =
        new ProcessBuilder(link.toString(), "run", "p.hed", "two words").directory(folder.toFile());
    command.environment().keySet().removeIf(name -> name.matches("JAVA_HOME|LANG|LC_.*"));
    assertEquals(new Run(0, "[0.0, 1.0, 2.0]\nα (\"two words\",)\n", ""), Run.process(command));
  }

  @Test
  void theScriptStartsTheJit() throws IOException, InterruptedException {
    ProcessBuilder command =
        new ProcessBuilder(
            Run.ROOT.resolve("heddle").toString(),
            "--compile=never",
            "-e",
            "for i in range(300000) { }");
    command
        .environment()
        .put(
            "HEDDLE_JAVA_OPTS",
            "-Dpolyglot.engine.AllowExperimentalOptions=true -Dpolyglot.engine.TraceCompilation=true -Dpolyglot.engine.BackgroundCompilation=false");
    Run run = Run.process(command);
    assertTrue(run.err().contains("opt done"), run.err());
  }

  @ParameterizedTest
  @CsvSource({
    "run, false",
    "--jit, true",
    "--threads 1 --backend interp, true",
    "--check-races, true",
    "--backend=interp --threads 1 --no-jit, false",
    "--backend=cpu, false"
  })
  void graalRunsOnlyWhereHeddleCompilesNothingOrItIsAskedFor(String options, boolean runs)
      throws IOException, InterruptedException {
    ProcessBuilder command = new ProcessBuilder(Run.ROOT.resolve("heddle").toString());
    command.command().addAll(List.of(options.split(" ")));
    command.command().addAll(List.of("-e", "print(7)", "word", "--jit"));
    command.environment().put("HEDDLE_JAVA_OPTS", "-Xlog:class+load");
    Run run = Run.process(command);
    assertEquals("", run.err());
    assertTrue(run.out().contains("\n7\n"));
    assertEquals(runs, run.out().contains("OptimizedCallTarget"));
  }

  @Test
  void helpAndVersionRunNothing() {
    assertTrue(Run.heddle("--help").out().contains("--no-jit"));
    assertTrue(Run.heddle("--version").out().startsWith("heddle "));
    assertEquals(2, Run.heddle("run").status());
    assertTrue(Run.heddle("--no-jit", "run", "p.hed").err().contains("must be the first word"));
  }

  @ParameterizedTest
  @CsvSource({
    "--help, 0, Usage:",
    "--bakend=cpu, 2, did you mean --backend?",
    "nowhere.hed, 2, no such file"
  })
  void debugAnswersHelpAndWrongUsageWithoutADebugger(String argument, int status, String words)
      throws IOException, InterruptedException {
    Run run =
        Run.process(new ProcessBuilder(Run.ROOT.resolve("heddle").toString(), "debug", argument));
    assertEquals(status, run.status());
    assertTrue((run.out() + run.err()).contains(words), run::toString);
    assertFalse(run.out().contains("(gdb)"), run.out());
  }
}
