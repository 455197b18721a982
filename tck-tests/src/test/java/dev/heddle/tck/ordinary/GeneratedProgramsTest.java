package dev.heddle.tck.ordinary;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.tck.generated.Campaign;
import dev.heddle.tck.generated.Outcome;
import dev.heddle.tck.generated.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GeneratedProgramsTest {
  private static final int PROGRAMS = Integer.getInteger("heddle.programs", 80);

  @Test
  void nativeCodeAgreesWithTheInterpreter() {
    List<String> log = new ArrayList<>();
    Campaign campaign = new Campaign(log::add, false, Integer.MAX_VALUE);
    campaign.run(() -> new TierComparison(TierComparison.NATIVE), Campaign.seeds(0, PROGRAMS), 1);

    assertEquals(0, campaign.differing(), () -> String.join("\n", log));
    assertTrue(campaign.count(Outcome.Kind.REFUSED) >= PROGRAMS / 10, campaign::summary);
    assertTrue(campaign.count(Outcome.Kind.FINISHED) >= PROGRAMS * 2 / 3, campaign::summary);
  }

  /** A cap on memory stands in for a tier that is wrong. */
  @Test
  void aDifferenceIsFoundAndShrunk() {
    try (Trial trial =
        new TierComparison(new TierComparison.Tier("interp", Map.of("heddle.MaxMemory", "1024")))) {
      int seed =
          IntStream.range(0, 100)
              .filter(each -> trial.compare(each).difference().isPresent())
              .findFirst()
              .orElseThrow();

      String report = trial.explain(seed, trial.compare(seed).difference().orElseThrow());

      String small = report.substring(report.lastIndexOf("\n\n"));
      assertTrue(report.contains("memory"), report);
      assertTrue(small.length() < ScriptGenerator.generate(seed).source().length() / 2, report);
    }
  }

  @Test
  void aSeedDecidesTheProgram() {
    assertEquals(ScriptGenerator.generate(7), ScriptGenerator.generate(7));
  }
}
