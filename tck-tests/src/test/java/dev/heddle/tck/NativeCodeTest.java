package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.oracle.truffle.api.debug.Breakpoint;
import com.oracle.truffle.api.debug.Debugger;
import com.oracle.truffle.api.debug.DebuggerSession;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.StreamSupport;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.ResourceLimits;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.proxy.ProxyExecutable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an application relies on holds when ordinary code runs as native code. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NativeCodeTest {
  private static Context.Builder compiling(String mode) {
    return Embedded.builder("cpu").option("heddle.Compile", mode);
  }

  private static Embedded open() {
    return new Embedded(compiling("always").build());
  }

  /** Gives what both tiers give, having checked that native code did run. */
  private static <T> T onBothTiers(Function<Embedded, T> use) {
    T expected;
    try (Embedded heddle = new Embedded(compiling("never").build())) {
      expected = use.apply(heddle);
    }
    ByteArrayOutputStream report = new ByteArrayOutputStream();
    try (Embedded heddle =
        new Embedded(compiling("always").option("heddle.Explain", "true").err(report).build())) {
      assertEquals(expected, use.apply(heddle));
    }
    String text = report.toString(StandardCharsets.UTF_8);
    assertTrue(text.contains("ran as native code"), text);
    return expected;
  }

  private static List<String> trace(PolyglotException error) {
    return StreamSupport.stream(error.getPolyglotStackTrace().spliterator(), false)
        .filter(PolyglotException.StackFrame::isGuestFrame)
        .map(frame -> frame.getRootName() + ":" + frame.getSourceLocation().getStartLine())
        .toList();
  }

  @Test
  void anErrorHasItsCallsInJavasStackTrace() {
    String code =
        """
        fn inner(x, i) { return x[i] }
        fn middle(x, depth) {
            if depth == 0 { return inner(x, 7) }
            return 1 + middle(x, depth - 1)
        }
        fn outer() { return middle(zeros(3), 2) }
        outer
        """;
    assertEquals(
        List.of("inner:1", "middle:3", "middle:4", "middle:4", "outer:6"),
        onBothTiers(heddle -> trace(heddle.refuses("index 7", code))));
  }

  @Test
  void aLoopOverALongTupleCanBeEnteredOnItsOwn() {
    // The `try` keeps the function itself from being compiled.
    String code =
        """
        fn total(items) {
            try { s = 0 } catch e { s = 1 }
            for k in items { s += k }
            return s
        }
        total(tuple(range(400)))
        """;
    assertEquals(79_800, (long) onBothTiers(heddle -> heddle.eval(code).asLong()));
  }

  @Test
  void endlessRecursionIsTheSameError() {
    String code = "calls = [0]; fn f(n) { calls[0] += 1; return f(n + 1) + 1 }; f";
    long calls =
        onBothTiers(heddle -> {
          heddle.refuses("", code, 0);
          return heddle.eval("calls[0]").asLong();
        });
    assertTrue(calls >= 1000, calls + " calls");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "k = 0; while true { k += 1 }",
        "s = 0.0; for k in range(1 << 62) { s = s * 0.5 + k }",
        "fn fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }; fib(200)",
        "x = zeros(1000000); while true { x = x + 1 }",
        "x = ones((300, 300)); while true { y = x @ x }"
      })
  void itCanBeInterruptedAndHoldsUpNoCollection(String endless)
      throws TimeoutException, InterruptedException {
    try (Embedded heddle = open()) {
      CountDownLatch started = new CountDownLatch(1);
      Value work = heddle.eval("fn work(started) { started(); " + endless + " }; work");
      Runnable signal = started::countDown;
      CompletableFuture<PolyglotException> end =
          CompletableFuture.supplyAsync(
              () -> assertThrows(PolyglotException.class, () -> work.execute(signal)));
      started.await();
      Thread.sleep(100);
      System.gc();
      heddle.context().interrupt(Duration.ofSeconds(60));
      assertTrue(end.join().isInterrupted());
      assertEquals(6, heddle.eval("s = 0; for k in range(4) { s += k }; s").asInt());
    }
  }

  @Test
  void aContextCanBeCancelled() throws InterruptedException {
    Context context = compiling("always").build();
    CountDownLatch started = new CountDownLatch(1);
    Value work = context.eval("heddle", "fn work(started) { started(); while true {} }; work");
    Runnable signal = started::countDown;
    CompletableFuture<PolyglotException> end =
        CompletableFuture.supplyAsync(
            () -> assertThrows(PolyglotException.class, () -> work.execute(signal)));
    started.await();
    context.close(true);
    assertTrue(end.join().isCancelled());
  }

  @Test
  void theMemoryLimitCountsOnlyWhatIsHeld() {
    try (Embedded heddle =
        new Embedded(compiling("always").option("heddle.MaxMemory", "8m").build())) {
      assertEquals(
          500,
          heddle.eval("x = zeros(200000); for k in range(500) { x = x + 1 }; x[0]").asDouble());
      heddle.refuses("memory", "fn grow(n) { a = ones(n); return grow(n) + a[0] }; grow", 100_000);
      assertEquals(
          1, heddle.eval("x = 0; for k in range(3) { y = ones(400000) }; y[0]").asDouble());
    }
  }

  @Test
  void aLimitOnStatementsStillEndsALoop() {
    try (Context context =
        compiling("always")
            .resourceLimits(ResourceLimits.newBuilder().statementLimit(10_000, null).build())
            .build()) {
      assertTrue(
          assertThrows(
                  PolyglotException.class,
                  () -> context.eval("heddle", "k = 0; while true { k += 1 }"))
              .isResourceExhausted());
    } catch (PolyglotException closing) {
      assertTrue(closing.isResourceExhausted());
    }
  }

  @Test
  void javaSeesAndChangesGlobalsDuringALoop() {
    assertEquals(
        "[0, 1, 102, 103] 207.5",
        onBothTiers(heddle -> {
          List<Long> seen = new ArrayList<>();
          Value globals = heddle.context().getBindings("heddle");
          globals.putMember(
              "visit",
              (ProxyExecutable)
                  arguments -> {
                    seen.add(globals.getMember("count").asLong());
                    if (arguments[0].asInt() == 1) {
                      globals.putMember("count", 101);
                      heddle.eval("fn step() { return 100.25 }");
                    }
                    return 0;
                  });
          Value total =
              heddle.eval(
                  """
                  fn step() { return 7 }
                  count, total = 0, 0
                  for k in range(4) { visit(k); count += 1; if k != 1 { total += step() } }
                  total
                  """);
          return seen + " " + total.asDouble();
        }));
  }

  @Test
  void anExceptionOfJavasPassesThrough() {
    assertEquals(
        "stop 3",
        onBothTiers(heddle -> {
          ProxyExecutable check =
              arguments -> {
                if (arguments[0].asInt() == 3) {
                  throw new IllegalStateException("stop");
                }
                return 0;
              };
          heddle.context().getBindings("heddle").putMember("check", check);
          PolyglotException error =
              assertThrows(
                  PolyglotException.class, () -> heddle.eval("for k in range(9) { check(k) }"));
          return error.asHostException().getMessage() + " " + heddle.eval("k");
        }));
  }

  @Test
  void aJavaArrayHasWhatWasWrittenBeforeAnError() {
    try (Embedded heddle = open()) {
      double[] values = new double[4];
      heddle.refuses("index 4", "fn fill(x) { for k in range(9) { x[k] = k + 1 } }; fill", values);
      assertArrayEquals(new double[] {1, 2, 3, 4}, values);
    }
  }

  @Test
  void aJavaArrayIsInStepAroundACallToJava() {
    assertEquals(
        15.0,
        onBothTiers(heddle -> {
          double[] values = new double[1];
          Runnable twice = () -> values[0] *= 2;
          return heddle
              .call(
                  "fn f(x, g) { for k in range(4) { g(); x[0] += 1 }; return x[0] }; f",
                  values,
                  twice)
              .asDouble();
        }));
  }

  @Test
  void memoryThatJavaFreesMeanwhileIsAnError() {
    onBothTiers(heddle -> {
      Arena arena = Arena.ofShared();
      Runnable close = arena::close;
      String code =
          "fn f(m, g) { x = asarray(m, f64); for k in range(4) { x[k] = 1; if k == 2 { g() } } }; f";
      return heddle.refuses("closed", code, arena.allocate(1 << 20, 8), close).getMessage();
    });
  }

  @Test
  void aFunctionWithABreakpointIsInterpreted() {
    Source source =
        Source.create(
            "heddle",
            """
            fn square(k) {
                return k * k
            }
            fn total(n) { s = 0; for k in range(n) { s += square(k) }; return s }
            total
            """);
    try (Embedded heddle = open()) {
      Value total = heddle.context().eval(source);
      assertEquals(5, total.execute(3).asInt());
      List<String> stops = new ArrayList<>();
      try (DebuggerSession session =
          Debugger.find(heddle.context().getEngine())
              .startSession(event ->
                  stops.add(
                      event
                          .getTopStackFrame()
                          .getScope()
                          .getDeclaredValue("k")
                          .toDisplayString()))) {
        session.install(Breakpoint.newBuilder(source.getURI()).lineIs(2).build());
        assertEquals(5, total.execute(3).asInt());
      }
      assertEquals(List.of("0", "1", "2"), stops);
      assertEquals(14, total.execute(4).asInt());
    }
  }

  @Test
  void explainNamesWhatRanNativelyAndWhatDidNot() {
    Run run =
        Run.heddle(
            "run",
            "--backend=cpu",
            "--compile=always",
            "--explain",
            "-e",
            """
            fn twice(x) { return x + x }
            fn work(n) {
                for k in range(n) { y = sort(ones(5000) * k) }
            }
            work(5)
            twice(1); twice(1.5)
            for k in range(2) { kernel fill[i](write o) { o[i] = i }; fill(zeros(100)) }
            """);
    assertEquals(0, run.status(), run.err());
    for (String words :
        List.of(
            "`work` ran as native code once",
            "line 3: ",
            "an array made 5 times",
            "`sort` left to the interpreter 5 times",
            "compiled again, because `x` was i64, and then f64",
            ":7: a loop was interpreted",
            "kernel `fill`")) {
      assertTrue(run.err().contains(words), words + " in\n" + run.err());
    }
  }

  @Test
  void theInterpreterCompilesNothing() {
    Run run =
        Run.heddle(
            "run",
            "--backend=interp",
            "--compile=always",
            "--explain",
            "-e",
            "for k in range(9) {}");
    assertTrue(run.err().contains("because the backend is `interp`"), run.err());
    assertFalse(run.err().contains("ran as native code"), run.err());
  }

  @Test
  void aHotLoopIsEnteredInTheMiddle() {
    try (Embedded heddle = Embedded.on("cpu")) {
      BooleanSupplier isNative =
          () ->
              StackWalker.getInstance()
                  .walk(frames ->
                      frames.anyMatch(frame -> frame.getClassName().endsWith(".UnitRun")));
      String code =
          "fn f(done) { k, s = 0, 0; while k % 1000 > 0 or not done() { k += 1; s += 2 }; return s / k }; f";
      assertEquals(2, heddle.call(code, isNative).asDouble());
    }
  }
}
