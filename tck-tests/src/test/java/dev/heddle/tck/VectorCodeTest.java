package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The CPU's special ways to fill vectors are taken where they should be, and change no bit. */
class VectorCodeTest {
  @ParameterizedTest
  @CsvSource({"lines, ''", "rows, ''", "edges, ''", "floats, ''", "forms, 'in work-item (57, 13)'"})
  void givesTheInterpretersBits(String name, String error) {
    String file =
        Run.ROOT.resolve("tck-tests/src/test/resources/vectors/" + name + ".hed").toString();
    Run expected = Run.heddle("--backend=interp", file);
    assertEquals(error.isEmpty(), expected.status() == 0, expected.err());
    assertTrue(expected.err().contains(error), expected.err());
    assertEquals(expected, Run.heddle("--backend=cpu", file));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          k[r](a, y) { y[0, r] = dot(a[r], a[0]) }                                    | 64       | (64, 64)
          k[r](a, y) { s = a[0, 0]; for j in range(64) { s += a[r, j] }; y[0, r] = s } | 64       | (64, 64)
          k[r, c](a, y) { y[r, c] = a[r, (c + 1) % len(a[0])] + a[r, max(c - 1, 0)] } | 4, 256   | (4, 256)
          k[c, r](a, y) { y[r, c] = a[r, c] }                                         | 128, 64  | (64, 128)
          k[r, c](a, y) { y[r, c] = 2 * a[r, c] }                                     | 8192, 3  | (8192, 3)
          """)
  void readsRowsInWholeVectors(String kernel, String range, String shape, @TempDir Path dump)
      throws IOException {
    String launch = "; k[%s](ones(%s, f32), zeros(%s, f32))".formatted(range, shape, shape);
    assertEquals(
        new Run(0, "", ""),
        Run.heddle("--backend=cpu", "--dump=" + dump, "-e", "kernel " + kernel + launch));
    String module = Files.readString(dump.resolve("k.1.opt.ll"));
    assertTrue(Pattern.compile("= load <\\d+ x float>").matcher(module).find(), module);
    assertFalse(
        Pattern.compile("insertelement <\\d+ x float> \\S+, float \\S+, i64 7")
            .matcher(module)
            .find(),
        module);
  }

  @Test
  void atomicsWhoseResultsAreUnusedAddUpInPrivate(@TempDir Path dump) throws IOException {
    String program = "kernel k[i](rw a) { %s }; a = [0, 0]; k[5000](a); print(a[0])";
    for (String body : List.of("atomic_add(a[0], 1)", "a[1] = atomic_add(a[0], 1)")) {
      Path folder = dump.resolve(body.substring(0, 2).replace("[", ""));
      assertEquals(
          new Run(0, "5000\n", ""),
          Run.heddle("--backend=cpu", "--dump=" + folder, "-e", program.formatted(body)));
      assertEquals(
          body.contains("="),
          Files.readString(folder.resolve("k.1.ll")).contains("atomicrmw"),
          body);
    }
  }
}
