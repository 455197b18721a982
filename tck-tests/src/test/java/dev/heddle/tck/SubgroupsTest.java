package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What subgroups may not do, and the code that they get. Their values are in the test programs. */
class SubgroupsTest {
  @TempDir private Path dump;

  /** For one group of 48. */
  private static Run launch(String body, String... flags) {
    String program = "@group(48) kernel k[i](rw a) { " + body + " }; k(zeros(48, i64))";
    return Run.heddle(
        Stream.concat(Stream.of(flags), Stream.of("-e", program)).toArray(String[]::new));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "local_id() // 32 == 1",
        "local_id() >= 32",
        "a[local_id() >> 5] == 0",
        "i - lane_id() > 0",
        "(group_id() * 64 + local_id()) // 32 == 1",
        "subgroup_shuffle(i, 3) > 3",
        "subgroup_max(i) > group_min(i)"
      })
  void aConditionThatTheSubgroupSharesIsAccepted(String condition) {
    assertEquals(
        new Run(0, "", ""), launch("if " + condition + " { subgroup_sum(1) }", "--backend=interp"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "local_id() // 16 == 1",
        "lane_id() < 5",
        "i // 32 == 1",
        "a[i] == 0",
        "(group_id() * 48 + local_id()) // 32 == 1",
        "subgroup_shuffle(i, lane_id()) > 3",
        "subgroup_scan(1) > 3"
      })
  void anyOtherIsRefusedByName(String condition) {
    String report = launch("if " + condition + " { subgroup_sum(1) }").err();
    assertTrue(
        report.contains(
            "`subgroup_sum` waits for the whole subgroup, but depends on `" + condition + "`"),
        report);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          if subgroup_any(i == 0) { barrier() }           | `barrier` waits for the whole group
          for k in range(3) { subgroup_sum(k); if k == i { break } } | depends on `k == i`
          subgroup_any(i)                                 | must be a bool
          subgroup_sum(true)                              | must be a number
          subgroup_shuffle(i, 1.0)                        | must be an integer
          subgroup_shuffle(i, 20)                         | lane 20, which is absent or has returned
          if i == 3 { return }; subgroup_shuffle(i, 3)    | lane 3, which is absent or has returned
          subgroup_shuffle(i, i == 7 ? 32 : 0)            | lane 32, but lanes are numbered from 0 to 31
          """)
  void aMistakeIsNamed(String body, String message) {
    for (String backend : List.of("interp", "cpu")) {
      String report = launch(body, "--backend=" + backend).err();
      assertTrue(report.contains(message), report);
    }
  }

  @Test
  void aCollectiveOrdersTheAccessesOfItsSubgroupAlone() {
    assertEquals(
        new Run(0, "", ""), launch("a[i] = 1; v = subgroup_sum(1) + a[i ^ 1]", "--check-races"));
    for (String racy :
        List.of(
            "a[i] = 1; v = subgroup_sum(1) + a[47 - i]",
            "v = a[0]; subgroup_sum(1); v = a[0]; if i == 1 { a[0] = 1 }")) {
      assertTrue(launch(racy, "--check-races").err().contains("data race"), racy);
    }
  }

  @Test
  void aSubgroupIsAVectorOrAWarp() throws IOException {
    launch(
        "a[i] = subgroup_sum(a[local_id() // 32 * 32 + lane_id()])",
        "--backend=cpu",
        "--dump",
        dump.toString());
    String cpu = Files.readString(dump.resolve("k.1.ll"));
    assertTrue(cpu.contains("shufflevector <32 x i64>"), cpu);
    assertFalse(cpu.contains("masked.gather") || cpu.contains("resume"), cpu);
    String ptx = Files.readString(dump.resolve("k.1.ptx"));
    assertTrue(ptx.contains("shfl.sync.bfly"), ptx);
    assertFalse(ptx.contains("barrier.sync") || ptx.contains("match.any"), ptx);
  }
}
