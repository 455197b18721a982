package dev.heddle.tck.derivatives;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.tck.generated.Campaign;
import dev.heddle.tck.generated.Difference;
import dev.heddle.tck.generated.Outcome;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeneratedDerivativesTest {
  @ParameterizedTest
  @CsvSource({"interp, 0, 80", "cpu, 80, 6"})
  void bothModesAgreeWithFiniteDifferences(String backend, int first, int count) {
    List<String> log = new ArrayList<>();
    Campaign campaign = new Campaign(log::add, false, Integer.MAX_VALUE);
    campaign.run(() -> new DerivativeCheck(backend), Campaign.seeds(first, count), 2);
    assertEquals(0, campaign.differing(), () -> String.join("\n", log));
    assertTrue(campaign.count(Outcome.Kind.FINISHED) >= count * 9 / 10, campaign::summary);
  }

  @Test
  void eachKindOfWrongResultIsFound() {
    assertEquals("", symptom("1.0 1.0 1.0\n2.0 2.0 3.0\n2.0 2.0 2.0"));
    assertTrue(symptom("1.0 1.1 1.0\n2.0 2.0 3.0\n2.0 2.0 2.0").contains("bits"));
    assertTrue(symptom("1.0 1.0 1.0\nnan 2.0 3.0\n2.0 2.0 2.0").contains("reverse"));
    assertTrue(symptom("1.0 1.0 1.0\n2.0 2.0 3.0\n2.1 2.1 2.1").contains("finite"));
  }

  private static String symptom(String output) {
    return DerivativeCheck.judge(new Outcome(Outcome.Kind.FINISHED, output))
        .difference()
        .map(Difference::symptom)
        .orElse("");
  }
}
