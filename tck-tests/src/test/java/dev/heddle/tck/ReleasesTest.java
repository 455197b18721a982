package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What each release promised: its test programs run unchanged, and the files that it saved load.
 */
class ReleasesTest {
  private static final Path RELEASED = Run.ROOT.resolve("tck-tests/src/test/resources/released");

  static List<String> commits() throws IOException {
    return firstWords("commits.txt");
  }

  @TestFactory
  List<DynamicTest> programsRunUnchanged(@TempDir Path folder)
      throws IOException, InterruptedException {
    List<String> lifted = firstWords("lifted.txt");
    List<String> unknown = new ArrayList<>(lifted);
    List<DynamicTest> tests = new ArrayList<>();
    for (String commit : commits()) {
      Path programs = extractPrograms(commit, folder);
      List<Program> found = Program.under(programs);
      assertFalse(found.isEmpty(), commit + " has no test programs");
      for (Program program : found) {
        String name = programs.relativize(program.file()).toString();
        // Only a refusal can be lifted, and a later release may already accept the program.
        boolean isLifted =
            lifted.contains(name) && Files.readString(program.file()).contains("#! ");
        if (isLifted) {
          unknown.remove(name);
        }
        tests.add(dynamicTest(commit + " " + name, () -> check(program, isLifted)));
      }
    }
    assertEquals(List.of(), unknown, "lifted.txt names programs that no release refuses");
    return tests;
  }

  @ParameterizedTest
  @MethodSource("commits")
  void savedFilesLoad(String commit) throws IOException {
    Path saved = RELEASED.resolve(commit).resolve("saved");
    Run run =
        Run.heddle(
            "--backend=interp",
            saved.resolveSibling("files.hed").toString(),
            "load",
            saved.toString());
    assertEquals(new Run(0, run.out(), ""), run);
    assertEquals(
        Tools.files(saved, "").stream().map(file -> file.getFileName().toString()).toList(),
        run.out().lines().sorted().toList());
  }

  private static void check(Program program, boolean isLifted) throws IOException {
    for (String backend : Run.BACKENDS) {
      Run run = program.run("--backend", backend);
      if (isLifted) {
        assertEquals(0, run.status(), "its refusal is listed as lifted, but: " + run.err());
      } else {
        program.check(run);
      }
    }
  }

  private static Path extractPrograms(String commit, Path folder)
      throws IOException, InterruptedException {
    Tools.require("git");
    String archive = folder.resolve(commit + ".tar").toString();
    String tree = commit + ":" + Run.ROOT.relativize(Program.FOLDER);
    Run git =
        Run.process(
            new ProcessBuilder("git", "-C", Run.ROOT.toString(), "archive", "-o", archive, tree));
    String missing =
        "the released commit %s needs a full clone (git fetch --unshallow); %s"
            .formatted(commit, git.err());
    assertTrue(git.status() == 0 || !Boolean.getBoolean("heddle.requireTools"), missing);
    assumeTrue(git.status() == 0, missing);
    Path programs = Files.createDirectory(folder.resolve(commit));
    Tools.run("tar", "-xmf", archive, "-C", programs.toString());
    return programs;
  }

  private static List<String> firstWords(String list) throws IOException {
    return Files.readAllLines(RELEASED.resolve(list)).stream()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .map(line -> line.split(" ", 2)[0])
        .toList();
  }
}
