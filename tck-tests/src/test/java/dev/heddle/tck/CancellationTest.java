package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Kernels that would run for years stop when they are told to, and hold up nobody meanwhile. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CancellationTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final List<String> MODES = List.of("cpu", "debug", "interp", "cuda");

  /** Each kernel counts its starts in {@code begun}, and ends at once if {@code n} is 1. */
  private enum Endless {
    WHILE("while n > 1 { }", "k[64]"),
    EMPTY("if n > 1 { while true { } }", "k[2]"),
    COUNTED("s = f32(i); for j in range(n) { s = s * 0.5 + 1 }; out[i] = s", "k[64]"),
    DIVERGENT("s = f32(i); for j in range(n + i) { s = s * 0.5 + 1 }; out[i] = s", "k[64]"),
    CONSTANT_NEST(
        "s = f32(i); if n > 1 { for a in range(9000) { for b in range(9000) { for c in range(9000) { s = s * 0.5 + 1 } } } }; out[i] = s",
        "k[64]"),
    WRAPPING_COUNTER("j = u8(1); while n > 1 and j != 0 { j += u8(2) }", "k[2]"),
    LOADS("s = f32(0); for j in range(n) { s += f32(begun[j & 0]) }; out[i] = s", "k[64]"),
    SHORT_ITEMS("if i == 7 { out[0] = 1 }", "k[n]"),
    MEDIUM_ITEMS(
        "s = f32(i); for j in range(min(n, 30000)) { s = s * 0.5 + 1 }; if s < 0 { out[0] = s }",
        "k[n]"),
    BARRIERS("for j in range(n) { out[i] = group_sum(f32(j)); barrier() }", "k[64, group=16]"),
    BEHIND_A_BARRIER("while n > 1 and local_id() == 3 { }; barrier()", "k[64, group=16]"),
    MANY_GROUPS("if group_sum(1) == 0 { out[0] = 1 }", "k[n, group=16]");

    private final String body;
    private final String range;

    Endless(String body, String range) {
      this.body = body;
      this.range = range;
    }
  }

  /** A context whose thread is in an endless launch. */
  private static final class Stuck implements AutoCloseable {
    private final Context context;
    private final FutureTask<Value> launch;
    private final Thread thread;

    Stuck(String mode, Endless kernel) throws InterruptedException {
      context = context(mode);
      context.eval(
          "heddle",
          """
          kernel k[i](rw begun, write out, n) { if i == 0 { atomic_add(begun[0], 1) }; %s }
          begun, out = zeros(1, i64), zeros(64, f32)
          fn launch(n) { %s(begun, out, n) }
          """
              .formatted(kernel.body, kernel.range));
      launch = new FutureTask<>(() -> context.eval("heddle", "launch(10 ** 17)"));
      thread = Thread.ofPlatform().daemon().start(launch);
      while (!launch.isDone() && !isInLaunch()) {
        Thread.sleep(5);
      }
    }

    private boolean isInLaunch() {
      return Stream.of(thread.getStackTrace())
          .anyMatch(frame ->
              frame.getClassName().endsWith(".WorkerPool")
                  || frame.getClassName().endsWith(".LaunchQueue")
                  || frame.getClassName().endsWith(".InterpretedLaunch"));
    }

    PolyglotException failure() {
      return assertInstanceOf(
          PolyglotException.class, assertThrows(ExecutionException.class, launch::get).getCause());
    }

    @Override
    public void close() {
      context.close(true);
    }
  }

  private static Context context(String mode) {
    if (mode.equals("cuda")) {
      Gpu.require();
    }
    return Context.newBuilder("heddle")
        .allowNativeAccess(true)
        .option("heddle.Backend", mode.equals("debug") ? "cpu" : mode)
        .option("heddle.Debug", String.valueOf(mode.equals("debug")))
        .option("heddle.Threads", "2")
        .build();
  }

  static Stream<Arguments> endlessLaunches() {
    return MODES.stream()
        .flatMap(mode ->
            Stream.of(Endless.values())
                // A simulator takes seconds to pass over the rest of a grid, so one vast range must
                // do.
                .filter(kernel ->
                    !mode.equals("cuda")
                        || (kernel != Endless.SHORT_ITEMS && kernel != Endless.MANY_GROUPS))
                .map(kernel -> Arguments.of(mode, kernel)));
  }

  @ParameterizedTest
  @MethodSource("endlessLaunches")
  void anInterruptStopsItAndLeavesTheContextUsable(String mode, Endless kernel) throws Exception {
    try (Stuck stuck = new Stuck(mode, kernel)) {
      Thread.sleep(50);
      stuck.context.interrupt(PATIENCE);
      assertTrue(stuck.failure().isInterrupted());
      assertEquals(1, stuck.context.eval("heddle", "begun[0] = 0; launch(1); begun[0]").asLong());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "cpu, WHILE",
    "cpu, BARRIERS",
    "debug, BARRIERS",
    "interp, WHILE",
    "interp, BARRIERS",
    "cuda, WHILE",
    "cuda, BARRIERS"
  })
  void closingCancelsIt(String mode, Endless kernel) throws Exception {
    Stuck stuck = new Stuck(mode, kernel);
    stuck.close();
    assertTrue(stuck.failure().isCancelled());
  }

  @Test
  void interruptingTheThreadStopsACompiledKernelWithAnError() throws Exception {
    try (Stuck stuck = new Stuck("cpu", Endless.WHILE)) {
      stuck.thread.interrupt();
      assertTrue(stuck.failure().getMessage().contains("its thread was interrupted"));
    }
  }

  /** The call is not waiting for the launch when the stop comes, or waits in the driver. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "while true { }",
        "while true { k[1](out, true) }",
        "k[1](out, false); x = ones(9); x[0] = 2; k[1](x, false)"
      })
  void aStopReachesWhatIsQueuedOnAGpu(String next) throws Exception {
    try (Context context = context("cuda")) {
      context.eval(
          "heddle",
          "kernel k[i](rw out, on) { while on { }; out[i] += 1 }; out = zeros(1); k(out, false)");
      interrupt(context, "k(out, true); " + next);
      assertEquals(2, context.eval("heddle", "k(out, false); out[0]").asDouble());
    }
  }

  private static void interrupt(Context context, String endless) {
    try (ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor()) {
      var _ =
          timer.schedule(
              () -> {
                context.interrupt(PATIENCE);
                return true;
              },
              500,
              TimeUnit.MILLISECONDS);
      assertTrue(
          assertThrows(PolyglotException.class, () -> context.eval("heddle", endless))
              .isInterrupted());
    }
  }

  @Test
  void aCallThatWaitsForAnothersLaunchOnAGpuOutlivesItsStop() throws Exception {
    try (Context context = context("cuda");
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor()) {
      context.eval("heddle", "kernel k[i](on) { while on { } }; k[1](false); queued = false");
      FutureTask<Value> first =
          new FutureTask<>(
              () -> context.eval("heddle", "k[1](true); queued = true; while true { }"));
      Thread thread = Thread.ofPlatform().daemon().start(first);
      var _ = timer.schedule(thread::interrupt, 1, TimeUnit.SECONDS);
      while (!context.eval("heddle", "queued").asBoolean()) {
        Thread.sleep(5);
      }
      assertTrue(
          assertInstanceOf(
                  PolyglotException.class,
                  assertThrows(ExecutionException.class, first::get).getCause())
              .isInterrupted());
    }
  }

  @Test
  void aGpuKernelThatPrintsStopsToo() {
    try (Embedded heddle = Embedded.on("cuda")) {
      heddle.eval("kernel k[i](n) { while n[0] > 1 { }; if n[0] < 0 { print(n[0]) } }; k[1]([1])");
      interrupt(heddle.context(), "k[1]([2])");
      assertEquals(3, heddle.eval("k[1]([1]); 3").asInt());
    }
  }

  /** Were the others to go on without work-item 0, they would read far outside the array. */
  @Test
  void noWorkItemOnAGpuPassesABarrierThatAStoppedOneHasMissed() {
    try (Embedded heddle = Embedded.on("cuda")) {
      heddle.eval(
          """
          @unchecked kernel k[i](rw x, on) {
              back = shared(1, i64)
              if i == 0 { while on[0] { }; back[0] = 1 << 40 }
              barrier()
              x[(1 << 40) - back[0] + i] += 1
          }
          x = zeros(64)
          k[64, group=64](x, [false])
          """);
      interrupt(heddle.context(), "k[64, group=64](x, [true])");
      assertEquals(2, heddle.eval("k[64, group=64](x, [false]); x[63]").asDouble());
    }
  }

  @Test
  void anEarlierInterruptOfTheThreadStopsNothingAndIsKept() {
    try (Context context = context("cpu")) {
      context.eval(
          "heddle",
          "kernel k[i](write a, n) { s = 0.0; for j in range(n) { s += 1 }; a[i] = s }; a = zeros(1)");
      Thread.currentThread().interrupt();
      assertEquals(2e8, context.eval("heddle", "k(a, 200_000_000); a[0]").asDouble());
      assertTrue(Thread.interrupted());
    }
  }

  /** The caller's own work-item ends, so that only the other worker is left to stop. */
  @Test
  void noWorkerWritesOnceTheLaunchHasReturned() throws Exception {
    try (Context context = context("cpu");
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor()) {
      context.eval(
          "heddle",
          """
          kernel k[i](rw a, on) {
              while on and group_id() == 0 and atomic_load(a[0]) == 0 { }
              while on and group_id() == 1 { atomic_add(a[0], 1) }
          }
          a = zeros(1, i64)
          k[2, group=1](a, false)
          """);
      var _ =
          timer.schedule(
              () -> {
                context.interrupt(PATIENCE);
                return true;
              },
              1,
              TimeUnit.SECONDS);
      assertTrue(
          assertThrows(
                  PolyglotException.class, () -> context.eval("heddle", "k[2, group=1](a, true)"))
              .isInterrupted());
      timer.close();
      long count = context.eval("heddle", "a[0]").asLong();
      Thread.sleep(100);
      assertEquals(count, context.eval("heddle", "a[0]").asLong());
    }
  }

  @Test
  void garbageIsCollectedAndOtherContextsRunMeanwhile() throws Exception {
    try (Stuck stuck = new Stuck("cpu", Endless.WHILE);
        Context other = context("cpu")) {
      WeakReference<Object> garbage = new WeakReference<>(new Object());
      System.gc();
      assertNull(garbage.get());
      assertEquals(
          4950,
          other
              .eval(
                  "heddle", "kernel k[i](write a) { a[i] = i }; a = zeros(100, i64); k(a); sum(a)")
              .asLong());
      assertFalse(stuck.launch.isDone());
    }
  }

  /** Long loops are cut into strips, whose seams must not show. */
  @ParameterizedTest
  @ValueSource(strings = {"cpu", "cuda"})
  void aLongLoopTakesEveryIterationOnce(String mode) {
    try (Context context = context(mode)) {
      context.eval(
          "heddle",
          """
          kernel k[i](write a, n, last) {
              s = i
              for j in range(3, 3 + n) { if j == last + i { break }; s += j }
              a[i] = s
          }
          a = zeros(20, i64)
          """);
      for (long n : new long[] {0, 1, 1 << 16, (1 << 20) - 1, 1 << 20, (1 << 20) + 1, 3_000_001}) {
        long end = Math.min(3 + n, 2_500_019);
        assertEquals(
            19 + end * (end - 1) / 2 - 3,
            context.eval("heddle", "k(a, %d, 2_500_000); a[19]".formatted(n)).asLong());
      }
    }
  }
}
