package dev.heddle.tck.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.Heddle;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.HostAccess;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.proxy.ProxyExecutable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several threads in one context. */
@Timeout(value = 20, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SharedContextTest {
  private static final int OPERATIONS = Integer.getInteger("heddle.operations", 30_000);
  private static final int THREADS = 16;
  private static final int LENGTH = 6000;

  /**
   * Each version of `table` is filled with one number, so a result shows whether it was read whole.
   */
  private static final String PROGRAM =
      """
      table = full(6000, 1.0)
      pair = (1, 1)
      racy = zeros(6000, i64)
      kernel scale[i](a, read x: [n], write y: [n]) { y[i] = a * x[i] }
      kernel halve[i](rw x) { while x[i] > 1 { x[i] /= 2 } }
      kernel spin[i](read x) { while x[i] == 0 { } }
      kernel count(inc a) { a[0] += 1 }
      @group(4) kernel flip[i](rw x) {
          s = shared(4, f64)
          s[local_id(0)] = x[i]
          barrier()
          x[i] = s[3 - local_id(0)]
      }
      fn spread() { t = table; return max(t) - min(t) + (sum(t) - 6000 * t[0]) }
      fn scaled(a) { y = zeros(6000); scale(a, ones(6000), y); return sum(y) }
      fn looped(n) {
          s = 0
          for k in range(n) { s += sum(arange(k % 7 + 200) * 0 + 1) - k % 7 + len(pair) }
          return s
      }
      fn agrees() { a, b = pair; return a == b }
      fn twice(x) { return 2 * x }
      fn product(a) { return sum(full((40, 50), a) @ ones((50, 30))) }
      fn flipped(a) { x = f64(arange(8)) + a; flip(x); return x[0] }
      fn calls(f, n) { s = 0; for k in range(n) { s += f(k) }; return s }
      fn fails(k) { return ones(6000)[6000 + k] }
      fn race(k) {
          racy[:] = arange(6000) * k % 3
          picked = racy[racy > 0]
          count(via(zeros((3, 1)), racy))
          return len(sort(picked)) + sum(ones((6000, 2))[racy == 1]) + sum(7 // (racy + 1))
      }
      """;

  interface Program {
    double spread();

    double scaled(double a);

    long looped(int n);

    boolean agrees();

    float[] twice(float[] x);

    void halve(float[] x);

    double product(double a);

    double flipped(double a);

    long calls(ProxyExecutable f, int n);

    double fails(int k);

    double race(int k);
  }

  private static List<Future<?>> start(ExecutorService threads, int count, Callable<?> work) {
    return Stream.<Future<?>>generate(() -> threads.submit(work)).limit(count).toList();
  }

  private static void await(List<Future<?>> calls) throws InterruptedException, ExecutionException {
    for (Future<?> call : calls) {
      call.get();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "interp"})
  void threadsMeetInsideJavaCalls(String backend) throws Exception {
    try (Context context =
            Heddle.contextBuilder()
                .option("heddle.Backend", backend)
                .allowHostAccess(HostAccess.ALL)
                .build();
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      Value meet =
          context.eval(
              "heddle", "fn meet(barrier) { x = ones(3000); barrier.await(); return sum(x + x) }");
      CyclicBarrier barrier = new CyclicBarrier(200);
      for (Future<?> call : start(threads, 200, () -> meet.execute(barrier).asInt())) {
        assertEquals(6000, call.get());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu", "interp"})
  void anEndlessKernelKeepsNobodyOut(String backend) throws Exception {
    try (Context context = Heddle.contextBuilder().option("heddle.Backend", backend).build();
        ExecutorService threads = Executors.newCachedThreadPool()) {
      context.eval("heddle", PROGRAM + "started = false");
      Future<?> endless =
          threads.submit(() -> context.eval("heddle", "started = true; spin[64](zeros(64))"));
      context.eval("heddle", "while not started { }");
      for (int a = 0; a < 50; a++) {
        assertEquals(a * LENGTH, context.eval("heddle", "scaled(" + a + ")").asInt());
      }
      assertFalse(endless.isDone());
      endless.cancel(true);
    }
  }

  @Test
  void aNativeLoopSeesAnotherThreadsAssignment() throws Exception {
    try (Context context = Heddle.contextBuilder().option("heddle.Compile", "always").build();
        ExecutorService threads = Executors.newCachedThreadPool()) {
      context.eval("heddle", "stop, count = false, 0");
      Future<?> loop =
          threads.submit(() -> context.eval("heddle", "while not stop { count += 1 }"));
      Value globals = context.getBindings("heddle");
      while (globals.getMember("count").asLong() < 1_000_000) {
        Thread.sleep(1);
      }
      globals.putMember("stop", true);
      assertNotNull(loop.get());
    }
  }

  @Test
  void threadsWriteTheirOwnPartsOfOneJavaArray() throws Exception {
    try (Context context = Heddle.contextBuilder().build();
        ExecutorService threads = Executors.newCachedThreadPool()) {
      Value bump =
          context.eval(
              "heddle",
              """
              kernel add[i](rw x) { goal = x[i] + 2; while x[i] < goal { x[i] += 1 } }
              (x, part) => add(x[5000 * part:5000 * (part + 1)])
              """);
      int[] x = new int[4 * 5000];
      AtomicInteger parts = new AtomicInteger();
      await(
          start(
              threads,
              4,
              () -> {
                int part = parts.getAndIncrement();
                for (int i = 0; i < 300; i++) {
                  bump.execute(x, part);
                }
                return null;
              }));
      assertTrue(Arrays.stream(x).allMatch(value -> value == 600));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"hot", "always", "never"})
  void anyMixGivesRightAnswersOrCleanErrors(String compile) throws Exception {
    AtomicInteger left = new AtomicInteger(OPERATIONS / 3);
    AtomicInteger seeds = new AtomicInteger();
    AtomicBoolean isClosing = new AtomicBoolean();
    LongAdder answered = new LongAdder();
    try (ExecutorService threads = Executors.newCachedThreadPool();
        Context context =
            Heddle.contextBuilder()
                .option("heddle.Backend", "cpu")
                .option("heddle.Compile", compile)
                .option("heddle.Timeout", "1s")
                .build()) {
      context.eval("heddle", PROGRAM);
      Program program = Heddle.bind(Program.class, context);
      await(
          start(
              threads,
              THREADS,
              () -> {
                RandomGenerator random = new SplittableRandom(seeds.getAndIncrement());
                while (!isClosing.get()) {
                  try {
                    if (left.decrementAndGet() == 0) {
                      isClosing.set(true);
                      context.close(true);
                    } else {
                      operate(context, program, random);
                      answered.increment();
                    }
                  } catch (PolyglotException e) {
                    boolean isClean =
                        e.isInterrupted()
                            || e.getMessage().contains("freed")
                            || (isClosing.get() && !e.isInternalError());
                    if (!isClean) {
                      isClosing.set(true);
                      throw e;
                    }
                  } catch (IllegalStateException e) {
                    if (!isClosing.getAndSet(true)) {
                      throw e;
                    }
                  } catch (AssertionError e) {
                    isClosing.set(true);
                    throw e;
                  }
                }
                return null;
              }));
    } catch (PolyglotException e) {
      assertTrue(e.isCancelled(), e::toString);
    }
    assertTrue(answered.sum() > OPERATIONS / 6, answered::toString);
  }

  private static void operate(Context context, Program program, RandomGenerator random) {
    int k = random.nextInt(1, 50);
    switch (random.nextInt(16)) {
      case 0, 1 -> assertEquals(0, program.spread());
      case 2 -> assertEquals(k * LENGTH, program.scaled(k));
      case 3 -> assertTrue(program.agrees());
      case 4 -> assertEquals(k * 60_000, program.product(k));
      case 5 -> {
        float[] x = new float[LENGTH];
        x[k] = k;
        assertEquals(2 * k, program.twice(x)[k]);
        program.halve(x);
        assertTrue(x[k] > 0.5 && x[k] <= 1);
      }
      case 6 -> assertEquals(k + 3, program.flipped(k));
      case 7 ->
          assertEquals(
              3 * LENGTH, program.calls(given -> (long) program.scaled(given[0].asInt()), 3));
      case 8 -> {
        PolyglotException error = assertThrows(PolyglotException.class, () -> program.fails(k));
        if (!error.getMessage().contains("index " + (LENGTH + k))) {
          throw error;
        }
      }
      case 9 -> context.eval("heddle", "table = full(6000, f64(" + k + "))");
      case 10 -> context.eval("heddle", "pair = (" + k + ", " + k + ")");
      case 11 -> context.eval("heddle", k < 6 ? "free(table); table = ones(6000)" : "table[0]");
      case 12 -> assertTrue(k > 5 ? program.agrees() : program.race(k) >= 0);
      case 13 ->
          context
              .getBindings("heddle")
              .putMember(
                  "table", Stream.generate(() -> 2.0).mapToDouble(x -> x).limit(LENGTH).toArray());
      case 14 -> assertEquals(202 * k, program.looped(k));
      default -> rarely(context, random.nextInt(2000));
    }
  }

  private static void rarely(Context context, int which) {
    if (which < 2) {
      Value kernel =
          context.eval(
              "heddle", "kernel fresh[i](rw a) { for _ in range(2) { a[i] += " + which + " } }");
      float[] a = new float[9];
      kernel.execute(a);
      assertEquals(2 * which, a[8]);
    } else if (which == 2) {
      context.eval("heddle", "while true { }");
    } else if (which == 3) {
      context.eval("heddle", "spin[64](zeros(64))");
    }
  }
}
