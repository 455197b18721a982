package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.proxy.ProxyExecutable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Programs within the limits run, and those past them are refused, on an application's threads. */
class LimitsTest {
  private static final String DOWN =
      "fn down(n, f) { if n == 0 { return f() }; return 1 + down(n - 1, f) }\n";
  private static final String NESTED = "t = ()\nfor k in range(100000) { t = (t,) }\n";
  private static final String DOUBLING =
      "fn twice(g) { return x => g(g(x)) }\nf = x => x; for k in range(60) { f = twice(f) }\n";

  /** The result's text, or the error's sentence, must hold {@code words}. */
  private record Case(String words, String program) {}

  private static List<Case> cases() {
    return List.of(
        // First, while the JVM has yet to link the code that reports an error.
        new Case("nested more than 20000 deep", DOWN + "down(-1, none)"),
        new Case("19990", DOWN + "down(19990, () => 0)"),
        new Case(
            "5064",
            kernel("a[i] = 1") + DOWN + "fn last() { k(a); return i64(sum(a)) }\ndown(5000, last)"),
        new Case(
            "finished",
            kernel(manyValues(1200))
                + DOWN
                + "for n in range(0, 3000, 8) { down(n, () => k(a) == none ? 1 : 0) }; \"finished\""),
        new Case("nested too deep for this thread's stack", NESTED + "t"),
        new Case("nested too deep for this thread's stack", NESTED + "s = f\"{t}\""),
        new Case("990", "x = 1\n" + join(990, " + ", _ -> "x")),
        new Case("989", "x = 989\n" + chain(990, "y") + "\ny"),
        new Case("<fn lambda>", "x => ".repeat(990) + "x"),
        new Case("<fn f>", "fn f() {".repeat(990) + "}".repeat(990)),
        new Case("nested more than 1000 deep", "x = 1\n" + chain(1001, "y")),
        new Case("990.0", kernel("x = a[i]; a[i] = " + join(990, " + ", _ -> "x")) + "a[0]"),
        new Case("1.0", kernel("x = a[0]\n" + chain(300, "y") + "\nassert(y == 1)") + "a[0]"),
        // Too many blocks to optimize, which would take minutes.
        new Case(
            "96064.0",
            kernel("x = a[i]\n" + "for j in range(i % 4) { x += 1 }\n".repeat(1000) + "a[i] = x")
                + "sum(a)"),
        new Case("200.0", recursive(199)),
        new Case("more than 200 calls deep", recursive(201)),
        new Case(
            "more than 50000 operations",
            kernel("x = a[i]\n" + "x = x * x + x * a[0]\n".repeat(20_000) + "a[i] = x")),
        new Case("more than 2000000 steps", DOUBLING + kernel("a[i] = f(a[i])")),
        new Case("is not defined", "x".repeat(500_000) + " = 1; " + "x".repeat(500_001)),
        new Case("29999", "{" + join(30_000, ", ", k -> "f" + k + ": " + k) + "}.f29999"),
        new Case("4999950000", "sum([" + join(100_000, ", ", Integer::toString) + "])"),
        new Case("more than 67108864 characters", " ".repeat((64 << 20) + 1)));
  }

  private static String join(int count, String between, IntFunction<String> part) {
    return IntStream.range(0, count).mapToObj(part).collect(Collectors.joining(between));
  }

  private static String chain(int arms, String target) {
    return join(arms, " else ", k -> "if x == " + k + " { " + target + " = " + k + " }");
  }

  private static String kernel(String body) {
    return "kernel k[i](rw a) {\n" + body + "\n}\na = ones(64); k(a)\n";
  }

  /** All are needed at once, so that their vectors make a large stack frame. */
  private static String manyValues(int count) {
    return "x = a[i]\n"
        + join(count, "\n", k -> "v" + k + " = x; x = x * x")
        + "\n"
        + join(count, "\n", k -> "x = x * v" + k)
        + "\na[i] = x";
  }

  private static String recursive(int depth) {
    return "fn f(x, n) { if n == 0 { return x }; return 1 + f(x, n - 1) }\n"
        + kernel("a[i] = f(a[i], " + depth + ")")
        + "a[0]";
  }

  /** Prints the outcome of each case, or else of each of the programs that it is given. */
  static final class Application {
    static void main(String[] programs) {
      try (Embedded heddle = Embedded.on("cpu")) {
        for (String program :
            programs.length > 0
                ? List.of(programs)
                : cases().stream().map(Case::program).toList()) {
          System.out.println(outcome(() -> heddle.eval(program)));
        }
      }
    }
  }

  private static String outcome(Supplier<Value> work) {
    try {
      return work.get().toString();
    } catch (PolyglotException e) {
      if (e.isInternalError() || e.isResourceExhausted()) {
        throw e;
      }
      return e.getMessage();
    }
  }

  @Test
  void theLimitsHoldInAJvmWithoutFlags() throws IOException, InterruptedException {
    List<String> outcomes = PlainJvm.run(List.of(), Application.class);
    List<Case> cases = cases();
    for (int k = 0; k < cases.size(); k++) {
      assertTrue(outcomes.get(k).contains(cases.get(k).words), k + ": " + outcomes.get(k));
    }
  }

  @Test
  void aFullHeapIsAnErrorAndTheContextGoesOn() throws IOException, InterruptedException {
    assertEquals(
        List.of("there is not enough memory on the Java heap for this", "2"),
        PlainJvm.run(
            List.of("-Xmx64m"),
            Application.class,
            "s = \"ab\"; while true { s = s + s }",
            "s = none; 1 + 1"));
  }

  private static Executor stackOf(int kibibytes) {
    return task -> Thread.ofPlatform().stackSize(kibibytes * 1024L).start(task);
  }

  @Test
  void deepCallsWorkInsideACallbackAndOnAnyKindOfThread() {
    for (Executor thread :
        List.<Executor>of(stackOf(512), stackOf(1024), Thread::startVirtualThread)) {
      try (Embedded heddle = Embedded.on("interp")) {
        ProxyExecutable callback = _ -> heddle.eval(DOWN + "down(9000, () => 1)");
        assertEquals(
            9002,
            CompletableFuture.supplyAsync(
                    () -> heddle.call("f => f() + 1", callback).asInt(), thread)
                .join());
      }
    }
  }

  @Test
  void javaIsOnlyEverCalledOnItsOwnThread() {
    try (Embedded heddle = Embedded.on("interp")) {
      List<Thread> callers = new ArrayList<>();
      ProxyExecutable callback = _ -> callers.add(Thread.currentThread()) ? 0 : 1;
      CompletableFuture.runAsync(
              () -> {
                assertEquals(200, heddle.call(DOWN, 200, callback).asInt());
                heddle.refuses("too deep to use a foreign object", DOWN, 19_000, callback);
                assertEquals(List.of(Thread.currentThread()), callers);
              },
              stackOf(1024))
          .join();
    }
  }

  @Test
  void aDeepRecursionCanBeInterruptedAndCancelled() throws Exception {
    Signal printed = new Signal();
    try (Context context = Embedded.builder("cpu").out(printed).build()) {
      context.eval(
          "heddle", DOWN + "kernel k[i](n) { while n > 0 { } }\nfn spin() { print(); k[1](1) }");
      for (boolean cancels : List.of(false, true)) {
        CompletableFuture<PolyglotException> stopped =
            CompletableFuture.supplyAsync(
                () ->
                    assertThrows(
                        PolyglotException.class, () -> context.eval("heddle", "down(9000, spin)")),
                stackOf(1024));
        printed.writes.acquire();
        if (cancels) {
          context.close(true);
        } else {
          context.interrupt(Duration.ZERO);
        }
        assertTrue(cancels ? stopped.join().isCancelled() : stopped.join().isInterrupted());
      }
    } catch (PolyglotException closing) {
      assertTrue(closing.isCancelled());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"str(t)", "t == t", "kernel k[i](x) { y = fan(60) }; k[1](1)"})
  void workThatDoublesAtEachLevelCanBeInterrupted(String work) throws Exception {
    Signal printed = new Signal();
    try (Context context = Embedded.builder("interp").out(printed).build()) {
      context.eval(
          "heddle",
          """
          fn fan(n) { return n == 0 ? 1 : fan(n - 1) + fan(n - 1) }
          t = (1,); for k in range(60) { t = (t, t) }
          """);
      CompletableFuture<PolyglotException> stopped =
          CompletableFuture.supplyAsync(
              () ->
                  assertThrows(
                      PolyglotException.class, () -> context.eval("heddle", "print(); " + work)),
              stackOf(1024));
      printed.writes.acquire();
      context.interrupt(Duration.ofSeconds(60));
      assertTrue(stopped.join().isInterrupted());
    }
  }

  @Test
  void aKernelWithALargeFrameCanBeInterrupted() throws Exception {
    Signal printed = new Signal();
    try (Context context = Embedded.builder("cpu").out(printed).build()) {
      String program = kernel(manyValues(1200) + "\nwhile x == 0 { }") + "sum(a)";
      assertEquals(64, context.eval("heddle", program).asInt());
      CompletableFuture<PolyglotException> stopped =
          CompletableFuture.supplyAsync(
              () ->
                  assertThrows(
                      PolyglotException.class,
                      () -> context.eval("heddle", "b = zeros(64); print(); k(b)")),
              stackOf(512));
      printed.writes.acquire();
      Thread.sleep(200);
      context.interrupt(Duration.ofSeconds(60));
      assertTrue(stopped.join().isInterrupted());
    }
  }

  private static final class Signal extends OutputStream {
    private final Semaphore writes = new Semaphore(0);

    @Override
    public void write(int oneByte) {
      writes.release();
    }
  }

  @Test
  void aKernelWithTooManyVersionsWarnsOnceAndStaysRight() {
    Run run =
        Run.heddle(
            "--backend=interp",
            "-e",
            "kernel k[i](rw a, const n) { a[i] += n }; a = [0]; for n in range(600) { k(a, n % 300) }; print(a)");
    assertEquals("[89700]\n", run.out());
    assertEquals(
        1, run.err().lines().filter(line -> line.contains("more versions than are kept")).count());
  }

  @Test
  void aHugeImportIsRefused(@TempDir Path folder) throws IOException {
    try (RandomAccessFile sparse = new RandomAccessFile(folder.resolve("huge.hed").toFile(), "rw");
        FileContext heddle = new FileContext(folder)) {
      sparse.setLength(1L << 32);
      heddle.assertRefused("import \"huge.hed\"", "more than 67108864 bytes");
    }
  }
}
