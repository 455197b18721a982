package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code examples/decoder}, run as its page says. */
class DecoderTest {
  @Test
  void choosesTheTokensThatLlamaCppDoes(@TempDir Path folder)
      throws IOException, InterruptedException {
    Path model = folder.resolve("random.gguf");
    assertEquals("31459584 weights\n", java("RandomModel", model.toString(), "1").out());
    Run run = java("Generate", model.toString(), "1");
    // From llama.cpp's build 9222, on the same file.
    assertTrue(
        run.out()
            .contains(
                "[1, 928, 6961, 6961, 4759, 993, 11215, 14296, 8248, 14522, 15968, 13467, 3358, 12289, "),
        run.toString());

    Files.write(model, Arrays.copyOf(Files.readAllBytes(model), 5000));
    Run cut = java("Generate", model.toString());
    assertEquals(1, cut.status());
    assertTrue(cut.err().contains("it is cut short"), cut.err());
  }

  private static Run java(String program, String... arguments)
      throws IOException, InterruptedException {
    return Run.process(
        Run.java(Run.ROOT.resolve("examples/decoder/" + program + ".java"), arguments));
  }
}
