package dev.heddle.tck;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** docs/tutorial.md, typed in as it says. */
class TutorialTest {
  @TempDir private Path folder;
  private String page;

  @BeforeEach
  void addEachBlockToItsFile() throws IOException {
    page = Files.readString(Run.ROOT.resolve("docs/tutorial.md"));
    Matcher block = Pattern.compile("(?s)```(?:heddle|java)\n([#/]+ (\\S+)\n.*?)```").matcher(page);
    while (block.find()) {
      Files.writeString(folder.resolve(block.group(2)), block.group(1), CREATE, APPEND);
    }
  }

  @Test
  void theProgramPrintsWhatItsCommentsSay() throws IOException {
    Program program = new Program(folder.resolve("main.hed"));
    program.check(program.run());
  }

  @Test
  void theMistakeGetsTheReportThatIsShown() throws IOException {
    Path rod = folder.resolve("rod.hed");
    Files.writeString(rod, Files.readString(rod).replace("u[max(i - 1, 0)]", "u[i - 1]"));
    String report = new Program(folder.resolve("main.hed")).run().err().replace(folder + "/", "");
    assertTrue(page.contains(report.lines().limit(4).collect(Collectors.joining("\n"))), report);
  }

  @Test
  void javaGetsItsRateBack() throws IOException, InterruptedException {
    Run run = Run.process(Run.java(folder.resolve("Rod.java")).directory(folder.toFile()));
    assertEquals("0.2\n", run.out(), run.err());
  }
}
