package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.util.stream.LongStream;
import jdk.jfr.FlightRecorder;
import org.graalvm.polyglot.Value;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The Java heap that some work takes, which shows its cost without a clock. */
class AllocationTest {
  private static final String KERNELS =
      """
      const N = 4
      kernel saxpy[i](a: f32, read x: [n], rw y: [n]) { y[i] = a * x[i] + y[i] }
      kernel count[i](inc bins: [N], p, weight=1) { bins[i % N] += weight * p.k * scale }
      small, large, bins = zeros(64, f32), zeros(1 << 14, f32), zeros(N, i64)
      scale, settings = 2, {k: 3}
      """;

  private static long bytes(Runnable work) {
    com.sun.management.ThreadMXBean threads =
        (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    work.run();
    return threads.getCurrentThreadAllocatedBytes() - before;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "saxpy(2, small, small)",
        "saxpy[64](2.5, small, small)",
        "saxpy(2, large, large)",
        "count[8](bins, settings)"
      })
  void aRepeatedLaunchAllocatesNothing(String launch) {
    // As in a server that has once been recorded.
    FlightRecorder.getFlightRecorder();
    try (Embedded heddle = Embedded.on("cpu")) {
      // A loop over a tuple makes no numbers of its own.
      heddle.eval(KERNELS + "t = (" + "0, ".repeat(100) + ")");
      Value loop = heddle.eval("fn f() { for i in t { for j in t { " + launch + " } } }");
      // The least of several rounds leaves out what happens once, such as loading a class.
      long bytes = LongStream.range(0, 5).map(_ -> bytes(loop::execute)).min().orElseThrow();
      assertTrue(bytes < 8 * 10_000, bytes + " bytes in 10,000 launches");
    }
  }

  @ParameterizedTest
  @CsvSource({"'(t,)', 3", "{a: t}, 5"})
  void theTextOfADeepValueIsMadeOnce(String wrapped, int perLevel) {
    try (Embedded heddle = Embedded.on("interp")) {
      heddle.eval("t = 1; for k in range(20000) { t = " + wrapped + " }");
      long bytes =
          bytes(() -> assertEquals(20_000 * perLevel + 1, heddle.eval("len(str(t))").asInt()));
      assertTrue(bytes < 20_000_000, bytes + " bytes");
    }
  }
}
