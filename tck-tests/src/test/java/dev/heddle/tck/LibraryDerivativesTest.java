package dev.heddle.tck;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Compares the library's derivatives with central differences. Every backend has the same rules,
 * and compiling each case would take minutes, so these programs are only interpreted.
 */
class LibraryDerivativesTest {
  private static final Path FOLDER = Program.FOLDER.resolveSibling("library-derivatives");

  @TestFactory
  Stream<DynamicTest> agreeWithDifferences() throws IOException {
    return Program.under(FOLDER).stream()
        .map(program ->
            DynamicTest.dynamicTest(
                program.file().getFileName().toString(),
                () -> program.check(program.run("--backend=interp"))));
  }
}
