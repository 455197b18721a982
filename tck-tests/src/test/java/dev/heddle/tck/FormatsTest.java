package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The formats of f-strings, held against Python's. */
class FormatsTest {
  private static final List<String> INTEGERS =
      List.of("0", "7", "-42", "255", "1234567", "-9876543210");
  private static final List<String> FLOATS =
      List.of(
          "0.0",
          "-0.0",
          "0.256",
          "2.5",
          "-1234567.891",
          "100.0",
          "999999.5",
          "1e-05",
          "0.0001234",
          "1e+22",
          "inf",
          "-inf",
          "nan");

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  @Test
  void theyGivePythonsText(@TempDir Path folder) throws IOException, InterruptedException {
    Random random = new Random(1);
    StringBuilder program = new StringBuilder();
    for (int line = 0; line < 3000; line++) {
      String layout = pick(random, "", "", "<", ">", "^", "*>", "é^");
      String width = pick(random, "", "1", "8", "13");
      String number = pick(random, "", "", "+", " ", "-");
      String padding = layout.isEmpty() ? pick(random, "", "0") + width : width;
      String hole =
          switch (line % 4) {
            case 0 ->
                INTEGERS.get(random.nextInt(INTEGERS.size()))
                    + ":"
                    + layout
                    + number
                    + pick(
                        random,
                        padding
                            + pick(
                                random, "", "d", ",", ",d", "_x", "X", "b", "o", ".2f", "g", ".0%"),
                        "#" + padding + pick(random, "x", "X", "b"));
            case 1 -> "text:" + layout + width + pick(random, "", "s", ".2");
            default ->
                FLOATS.get(random.nextInt(FLOATS.size()))
                    + ":"
                    + layout
                    + number
                    + padding
                    + pick(random, "", "", ",")
                    + pick(random, "", ".0", ".1", ".3", ".12")
                    + pick(random, "", "f", "e", "E", "g", "G", "%");
          };
      program.append("print(f\"[{").append(hole).append("}]\")\n");
    }
    Path heddle = Files.writeString(folder.resolve("formats.hed"), "text = \"αβγ\"\n" + program);
    Path python =
        Files.writeString(
            folder.resolve("formats.py"), "from math import inf, nan\ntext = 'αβγ'\n" + program);
    List<String> expected = Tools.run("python3", "-X", "utf8", python.toString()).lines().toList();
    Run run = Run.heddle(heddle.toString());
    assertEquals("", run.err());
    List<String> lines = program.toString().lines().toList();
    List<String> found = run.out().lines().toList();
    for (int line = 0; line < lines.size(); line++) {
      assertEquals(expected.get(line), found.get(line), lines.get(line));
    }
  }
}
