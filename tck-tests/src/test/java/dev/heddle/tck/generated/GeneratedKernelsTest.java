package dev.heddle.tck.generated;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class GeneratedKernelsTest {
  private static final int PROGRAMS = 48;
  private static final int ARRAY_PROGRAMS = 6;

  @Test
  void backendsAgree() {
    List<String> log = new ArrayList<>();
    Campaign campaign = new Campaign(log::add, false);
    campaign.run("cpu", false, Campaign.seeds(0, PROGRAMS), 1);

    assertEquals(0, campaign.differing(), () -> String.join("\n", log));
    assertTrue(campaign.count(Outcome.Kind.REFUSED) < PROGRAMS / 10, campaign::summary);
    assertTrue(campaign.count(Outcome.Kind.FAULTED) > PROGRAMS / 30, campaign::summary);
    assertTrue(campaign.count(Outcome.Kind.FINISHED) > PROGRAMS * 3 / 4, campaign::summary);
  }

  /** These follow the programs of array expressions that {@link #backendsAgree} runs. */
  @Test
  void arrayExpressionsCompileToPtx() {
    List<String> log = new ArrayList<>();
    Campaign campaign = new Campaign(log::add, false);
    campaign.run("cpu", true, Campaign.arraySeeds(PROGRAMS, ARRAY_PROGRAMS), 1);

    assertEquals(0, campaign.differing(), () -> String.join("\n", log));
    assertTrue(campaign.count(Outcome.Kind.FINISHED) > ARRAY_PROGRAMS / 2, campaign::summary);
  }

  @Test
  void aSeedDecidesTheProgram() {
    assertEquals(Generator.generate(7).source(), Generator.generate(7).source());
  }
}
