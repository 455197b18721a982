package dev.heddle.nodes.library.builtin;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.Declaration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The reference page follows the declarations. */
class ManualTest {
  private static final Path ROOT = Path.of(System.getProperty("heddle.root", ".."));

  @Test
  void theReferencePageIsFresh() throws IOException {
    Path fresh = Files.writeString(ROOT.resolve("nodes/target/builtins.md"), Manual.page());
    assertEquals(
        -1,
        Files.mismatch(fresh, ROOT.resolve("docs/builtins.md")),
        "docs/builtins.md is stale; renew it with: cp nodes/target/builtins.md docs/");
  }

  @Test
  void theDeclaredNamesAreThoseThatProgramsHave() {
    assertEquals(
        Builtins.all(new String[0]).keySet(),
        Manual.declarations().stream()
            .map(Declaration::name)
            .filter(name -> !name.contains("."))
            .collect(Collectors.toSet()));
  }

  @Test
  void aShownDefaultMakesAParameterOptional() {
    assertArrayEquals(
        new int[] {0, -1}, Builtin.ZEROS.declaration().parameters().match(1, List.of()));
    assertArrayEquals(
        new int[] {1, 0},
        Builtin.ZEROS.declaration().parameters().match(2, List.of("dtype", "shape")));
    assertArrayEquals(
        new int[] {0, 1, 2}, Builtin.MAP.declaration().parameters().match(3, List.of()));
  }
}
