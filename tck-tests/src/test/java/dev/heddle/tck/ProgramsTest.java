package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Runs every test program on every backend, and with its ordinary code compiled at once. */
class ProgramsTest {
  @TestFactory
  Stream<DynamicTest> programs() throws IOException {
    return Program.under(Program.FOLDER).stream()
        .map(program -> DynamicTest.dynamicTest(program.name(), () -> checkEverywhere(program)));
  }

  private static void checkEverywhere(Program program) throws IOException {
    Run interpreted = program.run("--backend=interp");
    program.check(interpreted);
    // One thread meets the same failing work-item first, so even the reports are equal.
    assertEquals(interpreted, program.run("--backend=cpu", "--threads=1", "--compile=always"));
    Run parallel = program.run("--backend=cpu", "--threads=3");
    assertEquals(interpreted.out(), parallel.out());
    assertEquals(interpreted.status(), parallel.status());
  }
}
