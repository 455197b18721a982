package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A process that keeps opening contexts, or compiling kernels, stays the same size. */
@EnabledOnOs(OS.LINUX)
class LeakTest {
  private static final int COUNT = Integer.getInteger("heddle.churn", 40);

  /** So that neither the heap's growth nor the JVM's own compilers count as a leak. */
  private static final List<String> STEADY =
      List.of(
          "-Xms96m",
          "-Xmx96m",
          "-XX:+AlwaysPreTouch",
          "-XX:+UseSerialGC",
          "-XX:TieredStopAtLevel=1");

  @ParameterizedTest
  @ValueSource(strings = {"contexts", "kernels"})
  void memoryCodeAndThreadsStayLevel(String what) throws IOException, InterruptedException {
    List<String> samples = PlainJvm.run(STEADY, Churn.class, what, Integer.toString(COUNT));
    String report = COUNT + " " + what + ": " + samples;
    System.out.println(report);
    Churn.Usage first = Churn.Usage.parse(samples.getFirst());
    Churn.Usage last = Churn.Usage.parse(samples.getLast());
    assertTrue(last.resident() - first.resident() < 24 * 1024, report);
    assertTrue(last.heap() - first.heap() < 1024, report);
    assertTrue(last.code() < 32, report);
    // The watchdog's thread comes and goes.
    assertTrue(last.threads() - first.threads() <= 1, report);
  }
}
