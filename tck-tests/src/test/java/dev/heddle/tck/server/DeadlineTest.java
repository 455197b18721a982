package dev.heddle.tck.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.Heddle;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.HostAccess;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A timeout or an interrupt stops any code, and only its own call. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DeadlineTest {
  static Stream<Arguments> endless() {
    return Stream.of("interp", "cpu")
        .flatMap(backend ->
            Stream.of(
                    "while true { }",
                    "fn f(n) { return n < 2 ? n : f(n - 1) + f(n - 2) }; f(200)",
                    "fn f(n) { if n > 0 { f(n - 1) } else { while true { } } }; f(15000)",
                    "kernel k[i](rw a) { while a[i] == 0 { } }; k(zeros(64))",
                    "kernel k[i](n) { while n > 0 { } }; fn f(n) { if n > 0 { f(n - 1) } else { k[1](1) } }; f(15000)",
                    "@group(4) kernel k[i](rw a) { for _ in range(1 << 60) { barrier() } }; k(zeros(8))",
                    "kernel k[i](inc a) { a[0] += sin(i) }; k[1 << 50](zeros(1))",
                    "a = ones((3000, 3000)); while true { a = a @ a }")
                .map(code -> Arguments.of(backend, code)));
  }

  @ParameterizedTest
  @MethodSource("endless")
  void aTimeoutStops(String backend, String code) {
    try (Context context =
        Heddle.contextBuilder()
            .option("heddle.Backend", backend)
            .option("heddle.Timeout", "400ms")
            .build()) {
      PolyglotException stop =
          assertThrows(PolyglotException.class, () -> context.eval("heddle", code));
      assertTrue(
          stop.isInterrupted() && stop.getMessage().contains("400 ms of `heddle.Timeout`"),
          stop::toString);
      assertFalse(Thread.interrupted());
      assertEquals(3, context.eval("heddle", "1 + 2").asInt());
    }
  }

  @ParameterizedTest
  @MethodSource("endless")
  void anInterruptStopsAndIsKept(String backend, String code) throws Exception {
    try (Context context =
        Heddle.contextBuilder()
            .option("heddle.Backend", backend)
            .allowHostAccess(HostAccess.ALL)
            .build()) {
      CountDownLatch started = new CountDownLatch(1);
      context.getBindings("heddle").putMember("started", started);
      FutureTask<Boolean> call =
          new FutureTask<>(() ->
              assertThrows(
                          PolyglotException.class,
                          () -> context.eval("heddle", "started.countDown(); " + code))
                      .isInterrupted()
                  && Thread.interrupted());
      Thread thread = Thread.ofPlatform().start(call);
      started.await();
      Thread.sleep(200);
      thread.interrupt();
      assertTrue(call.get());
      assertEquals(3, context.eval("heddle", "1 + 2").asInt());
    }
  }

  /** At first the interrupt comes as the call begins, and then while it runs. */
  @ParameterizedTest
  @MethodSource("endless")
  void theContextsInterruptStops(String backend, String code) throws Exception {
    try (Context context =
        Heddle.contextBuilder()
            .option("heddle.Backend", backend)
            .allowHostAccess(HostAccess.ALL)
            .build()) {
      for (int delay : new int[] {0, 300, 0}) {
        CountDownLatch started = new CountDownLatch(1);
        context.getBindings("heddle").putMember("started", started);
        FutureTask<PolyglotException> call =
            new FutureTask<>(() ->
                assertThrows(
                    PolyglotException.class,
                    () -> context.eval("heddle", "started.countDown(); " + code)));
        Thread.ofPlatform().start(call);
        started.await();
        Thread.sleep(delay);
        context.interrupt(Duration.ofSeconds(60));
        assertTrue(call.get().isInterrupted());
      }
    }
  }

  @Test
  void anotherThreadsCallGoesOn() throws Exception {
    try (Context context = Heddle.contextBuilder().build();
        ExecutorService threads = Executors.newCachedThreadPool()) {
      Value wait =
          context.eval(
              "heddle",
              "flags = zeros(4, i64); fn wait(k) { flags[k + 2] = 1; while flags[k] == 0 { str(k) }; return 7 }");
      Future<Value> first = threads.submit(() -> wait.execute(0));
      Future<Value> second = threads.submit(() -> wait.execute(1));
      context.eval("heddle", "while flags[2] + flags[3] < 2 { str(0) }");
      first.cancel(true);
      Thread.sleep(200);
      context.eval("heddle", "flags[1] = 1");
      assertEquals(7, second.get().asInt());
    }
  }

  @Test
  void anEarlierInterruptStopsNothing() {
    try (Context context = Heddle.contextBuilder().allowHostAccess(HostAccess.ALL).build()) {
      BooleanSupplier isInterrupted = () -> Thread.currentThread().isInterrupted();
      Value work =
          context.eval(
              "heddle",
              "fn work(f) { start = clock(); while clock() - start < 0.1 { }; return f() }");
      Thread.currentThread().interrupt();
      assertTrue(work.execute(isInterrupted).asBoolean());
      assertTrue(Thread.interrupted());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"250", "0ms", "-1s", "soon"})
  void aTimeoutNeedsItsUnit(String text) {
    String message =
        assertThrows(
                IllegalArgumentException.class,
                () -> Heddle.contextBuilder().option("heddle.Timeout", text).build())
            .getMessage();
    assertTrue(message.contains("ms, s, m or h"), message);
  }
}
