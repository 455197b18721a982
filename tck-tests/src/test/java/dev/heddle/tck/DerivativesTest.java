package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.oracle.truffle.api.debug.Breakpoint;
import com.oracle.truffle.api.debug.DebugValue;
import com.oracle.truffle.api.debug.Debugger;
import com.oracle.truffle.api.debug.DebuggerSession;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the programs in {@code derivatives} cannot show: Java, limits and tools. */
class DerivativesTest {
  /** A state of 16 KiB, so that 1 MiB holds 64 of them. */
  private static final String SIMULATION =
      """
      kernel step[i](read u, read k, write next) { next[i] = u[i] + k[i] * (1 - u[i] * u[i]) / 99 }
      fn expressions(u, k, count) {
          for _ in range(count) { u = u + k * (1 - u * u) / 99 }
          return u
      }
      spare = zeros(2048)
      fn launches(u, k, count) {
          for _ in range(count // 2) { step(u, k, spare); step(spare, k, u) }
          return u
      }
      fn loss(k, run, stretches) {
          u = zeros(2048)
          for _ in range(stretches) { u = run(u, k, 200 // stretches) }
          return sum(u)
      }
      k = linspace(0.0, 1.0, 2048)
      """;

  private static Embedded limitedTo(String memory) {
    return new Embedded(Embedded.builder("cpu").option("heddle.MaxMemory", memory).build());
  }

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu"})
  void aGradientIsAFunctionLikeAnyOther(String backend) {
    try (Embedded heddle = Embedded.on(backend)) {
      Value slope = heddle.eval("fn f(x, k=2.0) { return k * x * x }; grad(f)");
      assertEquals(12, slope.execute(3.0).asDouble());
      assertEquals(30, slope.execute(3.0, 5.0).asDouble());
      assertEquals(4, slope.as(DoubleUnaryOperator.class).applyAsDouble(1));

      double[] x = {1, 2};
      Value both = heddle.call("fn f(x) { x *= x; return sum(x * x) }; value_and_grad(f)", x);
      assertEquals(17, both.getArrayElement(0).asDouble());
      assertArrayEquals(new double[] {4, 32}, both.getArrayElement(1).as(double[].class));
      assertArrayEquals(new double[] {1, 4}, x);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu"})
  void aLoopThatOutgrowsAWorkItemsTapeIsAnErrorAtItsLine(String backend) {
    String code =
        """
        fn power(x, n) {
            y = 1.0
            for _ in range(n) { y *= x }
            return y
        }
        kernel slopes[i](rw a, n) { a[i] = grad(power)(a[i], n) }
        n => slopes[1]([1.0], n)
        """;
    try (Embedded heddle = Embedded.on(backend)) {
      assertEquals(
          3, heddle.refuses("room for 1024 values", code, 2000).getSourceLocation().getStartLine());
    }
  }

  @Test
  void aLaterWayBackSeesJavasArraysAsTheyWere() {
    try (Embedded heddle = Embedded.on("cpu")) {
      double[] x = {1, 2};
      double[] c = {3, 4};
      Value back = heddle.call("(x, c) => vjp(v => sum(v * v * c), x)[1]", x, c);
      x[0] = 9;
      c[1] = 9;
      assertArrayEquals(
          new double[] {6, 16}, back.execute(1.0).getArrayElement(0).as(double[].class));
    }
  }

  @Test
  void memoryThatJavaPassesTwiceIsFollowedOrRefused() {
    String slope = "fn f(x, a, b) { a[-1] = x * x; return b[-1] }; grad(f)";
    try (Embedded heddle = Embedded.on("cpu")) {
      double[] row = new double[2];
      assertEquals(6, heddle.call(slope, 3.0, row, DoubleBuffer.wrap(row, 1, 1)).asDouble());
      DoubleBuffer direct =
          ByteBuffer.allocateDirect(16).order(ByteOrder.nativeOrder()).asDoubleBuffer();
      heddle.refuses("two different objects", slope, 3.0, direct, direct.slice(1, 1));
    }
  }

  @Test
  void threadsTakeGradientsAtOnce() throws InterruptedException, ExecutionException {
    try (Embedded heddle = Embedded.on("cpu");
        ExecutorService threads = Executors.newFixedThreadPool(3)) {
      heddle.eval(
          """
          kernel square[i](read x, write y) { y[i] = x[i] * x[i] }
          fn f(x, c) {
              y, total = zeros(2), 0.0
              for _ in range(10) { square(x, y); total += sum(y * c) }
              return total
          }
          """);
      Value slope = heddle.eval("grad(f)");
      double[] shared = {1, 2};
      List<Future<double[]>> results =
          IntStream.range(0, 60)
              .mapToObj(k ->
                  threads.submit(
                      () -> slope.execute(new double[] {k, 1}, shared).as(double[].class)))
              .toList();
      for (int k = 0; k < results.size(); k++) {
        assertArrayEquals(new double[] {20 * k, 40}, results.get(k).get());
      }
    }
  }

  @Test
  void aForeignCallNeedsARule() {
    DoubleUnaryOperator twice = x -> 2 * x;
    try (Embedded heddle = Embedded.on("interp")) {
      PolyglotException error =
          heddle.refuses(
              "a foreign call has no derivative",
              "fn f(x, g) {\n  return g(x)\n}\ngrad(f)",
              1.0,
              twice);
      assertEquals(2, error.getSourceLocation().getStartLine());
      assertEquals(6, heddle.call("grad((x, g) => x * g(3.0))", 1.0, twice).asDouble());
      assertEquals(
          2,
          heddle
              .call("g => grad(with_gradient(x => g(x), (x, w) => (g(w),)))(1.0)", twice)
              .asDouble());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"f", "checkpoint(f)"})
  void javaMayChangeAConstantThatHasBeenUsed(String function) {
    Consumer<List<Object>> change = array -> array.set(0, 5.0);
    try (Embedded heddle = Embedded.on("interp")) {
      heddle.eval("fn f(x, change) { c = [3.0]; y = x * c; change(c); return sum(y * x * c) }");
      assertEquals(60, heddle.call("grad(" + function + ")", 2.0, change).asDouble());
    }
  }

  @Test
  void activeValuesCanBeSavedButNotLoadedAgain(@TempDir Path folder) {
    try (FileContext heddle = new FileContext(folder)) {
      heddle.eval(
          """
          fn logged(x) {
              save("x.npy", x * x); save("x.npz", {k: x[0], z: x[0] * 1j}); save("x.svg", plot(x * x))
              return sum(x)
          }
          fn reloaded(x) { return logged(x) + sum(load("x.npy")) }
          """);
      assertEquals("([1.0], [9.0])", heddle.show("(grad(logged)([3.0]), load(\"x.npy\"))"));
      assertEquals("{k: 3.0, z: 0.0+3.0j}", heddle.show("load(\"x.npz\")"));
      Embedded.fails("a file has no derivative", () -> heddle.eval("grad(reloaded)([3.0])"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"expressions", "launches"})
  void checkpointsFitWhereTheTapeDoesNot(String run) {
    String slope = "grad(loss)(k, %s, %d)";
    double[] want;
    try (Embedded heddle = Embedded.on("cpu")) {
      want = heddle.eval(SIMULATION + slope.formatted(run, 1)).as(double[].class);
    }
    try (Embedded heddle = limitedTo("1M")) {
      heddle.eval(SIMULATION);
      Embedded.fails("memory limit", () -> heddle.eval(slope.formatted(run, 1)));
      // A single stretch does not fit either, and is cut on the way back.
      for (int stretches : List.of(10, 1)) {
        assertArrayEquals(
            want,
            heddle.eval(slope.formatted("checkpoint(" + run + ")", stretches)).as(double[].class));
      }
    }
  }

  @Test
  void runningOutOfMemoryNamesTheLoopThatKeepsIt() {
    String program = SIMULATION + "grad(k => sum(expressions(k, k, %d)) + sum(sort(ones(%d))))(k)";
    Run tape = Run.heddle("--max-memory=1M", "-e", program.formatted(200, 1));
    assertTrue(tape.err().matches("(?s).*the loop at \\S+:3 keeps .*`checkpoint`.*"), tape.err());
    Run other = Run.heddle("--max-memory=1M", "-e", program.formatted(2, 200_000));
    assertTrue(other.err().contains("memory limit"), other.err());
    assertFalse(other.err().contains("`checkpoint`"), other.err());
  }

  @Test
  void derivativesGiveTheirMemoryBack() {
    try (Embedded heddle = limitedTo("1M")) {
      heddle.eval(
          SIMULATION
              + """
              fn f(k) { return sum(launches(expressions(k, k, 2), k, 2)) }
              for _ in range(40) {
                  grad(f)(k); grad(checkpoint(f))(k); jvp(f, (k,), (k,)); vjp(f, k)[1](1.0)
                  try { grad(k => fail(f(k)))(k) } catch e { assert(f64(e.message) > 0) }
              }
              """);
      assertEquals(110_000, heddle.eval("room = ones(110000); sum(room)").asDouble());
    }
  }

  @Test
  void anEndlessDerivativeCanBeInterrupted() throws InterruptedException, TimeoutException {
    try (Embedded heddle = Embedded.on("cpu")) {
      CountDownLatch begun = new CountDownLatch(1);
      Value endless =
          heddle.eval(
              """
              fn f(x, begin) { begin(); while x > 0 { x = x * 1.0 }; return x }
              begin => jvp(x => f(x, begin), (1.0,), (1.0,))
              """);
      FutureTask<Value> call = new FutureTask<>(() -> endless.execute((Runnable) begun::countDown));
      Thread.ofPlatform().daemon().start(call);
      begun.await();
      heddle.context().interrupt(Duration.ofSeconds(60));
      Throwable cause = assertThrows(ExecutionException.class, call::get).getCause();
      assertTrue(assertInstanceOf(PolyglotException.class, cause).isInterrupted());
      assertEquals(6, heddle.eval("grad(x => x * x)(3.0)").asDouble());
    }
  }

  @Test
  void aDebuggerShowsPlainNumbers() {
    Source source =
        Source.create(
            "heddle",
            """
            fn f(x) {
                y, pair = x * x, (x, [x])
                return y * x
            }
            grad(f)(3.0)
            """);
    List<Object> seen = new ArrayList<>();
    try (Embedded heddle = Embedded.on("cpu");
        DebuggerSession session =
            Debugger.find(heddle.context().getEngine())
                .startSession(event -> {
                  DebugValue y = event.getTopStackFrame().getScope().getDeclaredValue("y");
                  seen.add(y.asDouble());
                  seen.add(y.toDisplayString());
                  seen.add(y.getMetaObject().getMetaSimpleName());
                  seen.add(event.getTopStackFrame().eval("(y + 1, pair)").toDisplayString());
                })) {
      session.install(Breakpoint.newBuilder(source.getURI()).lineIs(3).build());
      assertEquals(27, heddle.context().eval(source).asDouble());
    }
    assertEquals(List.of(9.0, "9.0", "f64", "(10.0, (3.0, f64[1]))"), seen);
  }
}
