package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Neovim's own client edits a program, set up by the lines in the manual. */
class NeovimTest {
  @TempDir private Path folder;

  @Test
  void theManualsSetupServesEveryFeature() throws IOException, InterruptedException {
    Tools.require("nvim");
    Matcher setup =
        Pattern.compile("(?s)```lua\n(.*?)```")
            .matcher(Files.readString(Run.ROOT.resolve("docs/editors.md")));
    assertTrue(setup.find());
    Path init = Files.writeString(folder.resolve("init.lua"), setup.group(1));
    Path work = Files.createDirectory(folder.resolve("a folder é"));
    Files.writeString(work.resolve("lib.hed"), "# Doubles.\nfn scale(x, by=2) { return x * by }\n");
    Files.writeString(work.resolve("main.hed"), "import \"lib.hed\"\nprint(\"😀\",scale(1),𝑦)\n");
    Path script = Run.ROOT.resolve("tck-tests/src/test/resources/editors/neovim.lua");
    ProcessBuilder nvim =
        new ProcessBuilder("nvim", "--headless", "-u", init.toString(), "-l", script.toString());
    nvim.environment().merge("PATH", Run.ROOT + ":", (rest, first) -> first + rest);
    for (String kind : List.of("CONFIG", "DATA", "STATE")) {
      nvim.environment().put("XDG_" + kind + "_HOME", folder.resolve(kind).toString());
    }
    Run run = Run.process(nvim.directory(work.toFile()));
    assertEquals(
        """
        diagnostic: 𝑦: `𝑦` is not defined
        token: function
        hover: ```heddle|# lib.hed:2|# Doubles.|fn scale(x, by=2)|```
        signature: fn scale(x, by=2)
        symbols: 𝑦
        completion: solve_triangular
        references: lib.hed:2:4 main.hed:3:14
        definition: lib.hed: scale(x, by=2) { return x * by }
        lib.hed: # Doubles.|fn grow(x, by=2) { return x * by }
        main.hed: import "lib.hed"|𝑦 = 1|print("😀", grow(1), 𝑦)
        exit status: 0
        """,
        run.out(),
        run.err());
    assertEquals(0, run.status(), run.err());
  }
}
