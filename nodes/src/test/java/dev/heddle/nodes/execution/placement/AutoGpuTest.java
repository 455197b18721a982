package dev.heddle.nodes.execution.placement;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.TransferCounts;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.DebugLevel;
import dev.heddle.language.ir.Kernel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Bugs in the compiler for the GPU, which no program should be able to show. */
class AutoGpuTest {
  private static final Span DEFINITION =
      new Span(new SourceText("k.hed", "k.hed", "kernel", false), 0, 6);
  private static final Kernel KERNEL =
      new Kernel(
          "k",
          DEFINITION,
          1,
          List.of(),
          0,
          List.of(),
          false,
          0,
          false,
          DebugLevel.LINES,
          List.of(),
          List.of());
  private static final Launch LAUNCH =
      new Launch(new long[1], new long[] {1}, new long[0], List.of(), new TransferCounts());

  private record Buggy(Throwable bug) implements Backend {
    @Override
    public Executable compile(Kernel kernel) {
      if (bug instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) bug;
    }

    @Override
    public Map<String, byte[]> stages(Kernel kernel, Launch launch) {
      return Map.of();
    }

    @Override
    public void close() {}
  }

  @Test
  void aBugLeavesTheKernelOnTheCpuWithOneWarning() {
    for (Throwable bug :
        List.of(new NullPointerException(), new AssertionError(), new StackOverflowError())) {
      List<String> warnings = new ArrayList<>();
      AutoGpu gpu =
          new AutoGpu(() -> Optional.of(new Buggy(bug)), given -> warnings.add(given.sentence()));
      for (int version = 0; version < 2; version++) {
        assertTrue(
            gpu.compile(KERNEL, LAUNCH, new Profile(false, () -> null).entry(KERNEL)).isEmpty());
      }
      assertEquals(
          List.of("the kernel `k` stays on the CPU, because of a bug in Heddle: " + bug), warnings);
    }
  }
}
