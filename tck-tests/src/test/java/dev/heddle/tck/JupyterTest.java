package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jupyter's own programs start the kernel, as {@code heddle jupyter install} has described it. */
class JupyterTest {
  private static final String HEDDLE = Run.ROOT.resolve("heddle").toString();

  @TempDir private Path folder;

  @Test
  void theTutorialRuns() throws IOException, InterruptedException {
    install();
    Files.copy(Run.ROOT.resolve("examples/tutorial.ipynb"), folder.resolve("tutorial.ipynb"));
    succeed("jupyter", "execute", "--inplace", "--startup_timeout=300", "tutorial.ipynb");
    String notebook = Files.readString(folder.resolve("tutorial.ipynb"));
    for (String output :
        List.of(
            "<td>1.5625</td>",
            "<td>10000</td>",
            "The total is still 120000.",
            "<td>desk</td><td>45.0</td><td>27.4</td>",
            "The rate is 0.050 a minute.",
            "input9:2:16: error: index 5 is out of bounds")) {
      assertTrue(notebook.contains(output), output);
    }
    assertEquals(2, notebook.lines().filter(line -> line.contains("\"image/png\": \"")).count());
  }

  @Test
  void jupytersClientIsServed() throws IOException, InterruptedException {
    install();
    // The Python that has Jupyter's packages need not be the first on the PATH.
    Path python = Tools.require("jupyter-execute").toRealPath().resolveSibling("python3");
    succeed(
        python.toString(), Run.ROOT.resolve("tck-tests/src/test/python/notebook.py").toString());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          jupyter                        | write 'heddle jupyter install [
          jupyter install extra          | write 'heddle jupyter install [
          jupyter install --prefix       | write 'heddle jupyter install [
          jupyter install --name=..      | a kernel's name has small letters and digits
          jupyter install --backend=fast | fast
          jupyter install --dap=0        | every notebook would wait for a debugger
          --threads=1 jupyter install    | and any options after that
          --jupyter=file -e 1            | the code comes from the notebook
          --jupyter=file                 | needs the heddle script of a checkout
          """)
  void wrongUsageIsExplained(String words, String sentence) {
    Run run = Run.heddle(words.split(" ", -1));
    assertEquals(2, run.status());
    assertTrue(run.err().contains(sentence), run.err());
  }

  @Test
  void aProgramNamedJupyterStillRuns() throws IOException, InterruptedException {
    Files.writeString(folder.resolve("jupyter"), "print(args[0])");
    assertEquals("install\n", succeed(HEDDLE, "jupyter", "install"));
  }

  private void install() throws IOException, InterruptedException {
    Tools.require("jupyter-execute");
    succeed(HEDDLE, "jupyter", "install");
  }

  private String succeed(String... command) throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("JUPYTER_DATA_DIR", folder.resolve("it's \"data\"").toString());
    builder.environment().put("JUPYTER_PREFER_ENV_PATH", "0");
    Run run = Run.process(builder);
    assertEquals(0, run.status(), run.err());
    return run.out();
  }
}
