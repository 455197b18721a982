package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import com.oracle.truffle.api.Truffle;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.graalvm.polyglot.Context;
import org.junit.jupiter.api.Test;

/** Ordinary code is compiled by Graal, once. */
class JitTest {
  private static final String HOT_LOOP =
      """
      const SCALE = 0.5
      fn mix(h, k=3) { return (h ^ (h >> 15)) * 2246822519 + u32(k) }
      fn hot(a: f32[n], p) {
          total, h = 0.0, u32(1)
          for i in range(n) {
              h = mix(h, k=i)
              if h % 3 == 0 { continue }
              lo, hi = min(a[i], 2), max(a[i], p.floor)
              a[i] = 0 <= i < len(a) - 1 ? sqrt(abs(hi - lo)) * SCALE : f32(i)
              a[i] += 1
              total += f64(a[i]) ** 2
              k = 0
              while true {
                  k += 1
                  if k > 2 { break }
              }
          }
          return total
      }
      data = ones(200, f32)
      """;

  @Test
  void theOptimizingRuntimeIsActive() {
    assertNotEquals("Interpreted", Truffle.getRuntime().getName());
  }

  @Test
  void aHotFunctionIsCompiledAndStaysCompiled() {
    List<String> log =
        traced(HOT_LOOP + "for turn in range(3000) { hot(data, {floor: f32(0.25)}) }");
    assertEquals(List.of(), matching(log, "opt failed.*"));
    assertFalse(matching(log, "opt done .* hot .*Tier 2.*").isEmpty(), String.join("\n", log));
    // Graal's first tier bets that a buffer does not come from a segment, and loses once.
    int optimized = log.indexOf(matching(log, "opt done .* hot .*Tier 2.*").getFirst());
    assertEquals(
        List.of(),
        matching(log.subList(optimized, log.size()), "opt (deopt|inval\\.) .* (hot|mix) .*"));
  }

  @Test
  void aLoopAtTopLevelIsCompiledWhileItRuns() {
    List<String> log =
        traced("total = 0\nfor i in range(1000000) { total += i % 7 }\nassert(total == 2999997)");
    assertEquals(List.of(), matching(log, "opt failed.*"));
    assertEquals(1, matching(log, "opt done .*OSR.*").size(), String.join("\n", log));
  }

  @Test
  void codeThatCountsArraysIsCompiled() {
    List<String> log =
        traced(
            """
            fn pick(p, k) {
              for a in p { if k > 0 { return {first: a, get: () => a} } }
            }
            fn hot(p) {
              for k in range(1, 20) { r = pick(p, k); p = (r.get(), r.first); r = k }
              return p
            }
            p = (zeros(512), zeros(512))
            for turn in range(3000) { p = hot(p) }
            """);
    assertEquals(List.of(), matching(log, "opt failed.*"));
    assertFalse(matching(log, "opt done .* hot .*").isEmpty(), String.join("\n", log));
  }

  private static List<String> traced(String program) {
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    try (Context context =
        Context.newBuilder("heddle")
            .allowExperimentalOptions(true)
            .option("engine.BackgroundCompilation", "false")
            .option("engine.CompilationFailureAction", "Throw")
            .option("engine.TraceCompilation", "true")
            .logHandler(log)
            .build()) {
      context.eval("heddle", program);
    }
    return log.toString(StandardCharsets.UTF_8).lines().toList();
  }

  private static List<String> matching(List<String> log, String event) {
    return log.stream().filter(line -> line.matches("\\[engine] " + event)).toList();
  }
}
