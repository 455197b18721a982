package dev.heddle.tck.generated;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** Skipping launches loses no race that the {@code interp} backend finds by watching them all. */
class RaceProofsTest {
  private static final int PROGRAMS = Integer.getInteger("heddle.racyKernels", 100);
  private static final Map<String, String> CHECKING = Map.of("heddle.CheckRaces", "true");

  @Test
  void everyRaceIsStillFound() {
    int races = 0;
    try (Runner full = new Runner("interp", 1, CHECKING);
        Runner skipping = new Runner("auto", 1, CHECKING)) {
      for (long seed = 0; seed < PROGRAMS; seed++) {
        String program = RacyKernels.program(seed);
        Outcome expected = full.run(program);
        assertNotEquals(Outcome.Kind.CRASHED, expected.kind(), program);
        if (expected.text().contains("data race")) {
          races++;
          assertEquals(expected, skipping.run(program), program);
        }
      }
    }
    assertTrue(races > PROGRAMS / 4 && races < PROGRAMS * 3 / 4, races + " races");
  }
}
