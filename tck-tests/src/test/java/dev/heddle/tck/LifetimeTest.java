package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.io.IOAccess;
import org.graalvm.polyglot.proxy.ProxyExecutable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Memory and code last as long as they are used, and nothing can touch them afterwards. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LifetimeTest {
  /** Large enough to be unmapped when it is freed, so that a stray access would end the JVM. */
  private static final String SETUP =
      "kernel bump[i](rw a, n=1) { a[i] += n }; a = zeros(1 << 20); bump[8](a)\n";

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu", "cuda"})
  void valuesThatOutliveTheirContextAreRefused(String backend) {
    try (Embedded other = Embedded.on(backend)) {
      Value array;
      Value kernel;
      try (Embedded heddle = Embedded.on(backend)) {
        array = heddle.eval(SETUP + "a");
        kernel = heddle.eval("bump");
        other.context().getBindings("heddle").putMember("kept", array);
        other.context().getBindings("heddle").putMember("launch", kernel);
      }

      for (Runnable use :
          List.<Runnable>of(
              () -> array.getArrayElement(0),
              () -> array.readBuffer(0, new byte[8], 0, 8),
              () -> array.writeBufferLong(ByteOrder.nativeOrder(), 0, 1),
              () -> kernel.execute(new double[1]))) {
        assertThrows(IllegalStateException.class, use::run);
      }
      for (String use :
          List.of(
              "kept[0]",
              "asarray(kept)",
              "launch(kept)",
              "kept[0] = 1",
              "len(kept)",
              "for v in kept { }",
              "kept.x",
              "kept + 1")) {
        PolyglotException error = assertThrows(PolyglotException.class, () -> other.eval(use));
        assertFalse(error.isInternalError(), use + error);
      }
      assertEquals(8, other.eval(SETUP + "sum(a[:9])").asInt());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu", "cuda"})
  void anotherContextsArrayIsCopiedAndNeverLent(String backend) {
    try (Embedded other = Embedded.on(backend)) {
      Value bump = other.eval(SETUP + "bump");
      Value copy;
      try (Embedded heddle = Embedded.on(backend)) {
        Value array = heddle.eval("[1.0, 2.0]");
        Embedded.fails("foreign object", () -> bump.invokeMember("over", 2).execute(array));
        other.refuses("must be an array", "free", array);
        copy = other.call("asarray", array);
      }
      bump.execute(copy);
      assertArrayEquals(new double[] {2, 3}, copy.as(double[].class));
    }
  }

  @Test
  void anArrayBelongsToTheContextThatMadeIt() {
    try (Embedded inner = Embedded.on("cpu")) {
      try (Embedded outer =
          new Embedded(Embedded.builder("cpu").option("heddle.MaxMemory", "1K").build())) {
        outer.call("f => f()", (ProxyExecutable) _ -> inner.eval(SETUP));
      }
      assertEquals(16, inner.eval("bump[8](a); sum(a[:9])").asInt());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu", "cuda"})
  void anArrayThatACallbackFreesIsNotUsed(String backend) {
    try (Embedded heddle = Embedded.on(backend)) {
      ProxyExecutable free = _ -> heddle.eval("free(a); 1");
      for (String use :
          List.of(
              "bump(a, g())",
              "bump[g()](a)",
              "a[g()] = 1",
              "a += g()",
              "sum(a * g())",
              "dot(a, a[g() - 1:])",
              "for v in a { g() }")) {
        heddle.eval(SETUP);
        heddle.refuses("has been freed", "fn f(a, g) { " + use + " }\ng => f(a, g)", free);
      }
    }
  }

  /** A launch like the last one skips the search for a version, and a short one the watchdog. */
  @ParameterizedTest
  @ValueSource(strings = {"cpu", "auto", "cuda"})
  void aRepeatedLaunchStillChecksItsArrays(String backend) {
    try (Embedded heddle = Embedded.on(backend)) {
      for (int items : new int[] {8, 1 << 14}) {
        for (String array : List.of("a", "a[1:]", "{f: (a,)}.f[0]")) {
          heddle.eval(SETUP + "b = " + array + "; kernel peek[i](write out) { out[0] = b[0] }");
          Value argument = heddle.eval("() => bump[" + items + "](b)");
          Value global = heddle.eval("() => peek[1](zeros(1))");
          List.of(argument, global, argument, global).forEach(Value::execute);
          heddle.eval("free(a)");
          Embedded.fails("has been freed", argument::execute);
          Embedded.fails("has been freed", global::execute);
        }
        Value launch;
        try (Arena arena = Arena.ofShared()) {
          launch =
              heddle.call(
                  "fn lend(s) { b = asarray(s, f64); return () => bump(b) }",
                  arena.allocate(ValueLayout.JAVA_DOUBLE, items));
          launch.execute();
          launch.execute();
        }
        Embedded.fails("has been closed", launch::execute);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"interp", "cpu", "cuda"})
  void anArenaThatACallbackClosesIsNotUsed(String backend) {
    try (Embedded heddle = Embedded.on(backend)) {
      Arena arena = Arena.ofShared();
      ProxyExecutable close =
          _ -> {
            arena.close();
            return 1;
          };
      heddle.refuses(
          "has been closed",
          SETUP + "fn f(s, g) { b = asarray(s, f64); bump(b); bump(b, g()) }",
          arena.allocate(ValueLayout.JAVA_DOUBLE, 64),
          close);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aContextThatACallbackClosesRunsNoMoreKernels(boolean cancels) {
    for (String use : List.of("bump(a)", "bump(zeros(9))", "bump(java)")) {
      Context context = Embedded.builder("cpu").build();
      double[] java = {0};
      ProxyExecutable close =
          _ -> {
            context.close(cancels);
            return 1;
          };

      Value function = context.eval("heddle", SETUP + "fn f(g, java) { g(); " + use + " }");
      PolyglotException error =
          assertThrows(PolyglotException.class, () -> function.execute(close, java), use);
      assertTrue(
          cancels ? error.isCancelled() : error.getMessage().contains("has been closed"),
          use + error);
      assertEquals(0, java[0]);
    }
  }

  @Test
  void whatAKernelIsWritingOutlastsAnotherThreadsFree() throws InterruptedException {
    try (Arena arena = Arena.ofShared()) {
      Context context = Embedded.builder("cpu").build();
      MemorySegment begun = arena.allocate(ValueLayout.JAVA_INT);
      Value spin =
          context.eval(
              "heddle",
              SETUP
                  + "kernel spin[i](rw begun, rw a) { while true { atomic_swap(begun[0], 1); a[i64(a[i]) % len(a)] += 1 } }\ns => spin[64](asarray(s, i32), a)");
      CompletableFuture<PolyglotException> running =
          CompletableFuture.supplyAsync(
              () -> assertThrows(PolyglotException.class, () -> spin.execute(begun)));
      while ((int) ValueLayout.JAVA_INT.varHandle().getVolatile(begun, 0L) == 0
          && !running.isDone()) {
        Thread.sleep(1);
      }
      context.eval("heddle", "free(a); b = zeros_like(ones(1000000))");
      Thread.sleep(50);
      // The kernel still has its memory, which no other array was given.
      assertEquals(0, context.eval("heddle", "sum(b)").asDouble());
      assertFalse(running.isDone());
      assertThrows(IllegalStateException.class, context::close);
      context.close(true);
      assertTrue(running.join().isCancelled());
    }
  }

  /** No page is touched, so the machine's memory is only promised, and never really taken. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void arraysPastTheMachinesMemoryAreRefusedAndClosingFreesThem() {
    assumeTrue(LifetimeTest.class.getModule().isNativeAccessEnabled(), "zeros would be written");
    long total =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    String sixteenth = "zeros(" + total / 16 + ", u8)";
    Value kept;
    try (Embedded first = Embedded.on("cpu")) {
      first.refuses("not enough memory", "n => zeros(n, u8)", total);
      Embedded.fails(
          "not enough memory",
          () -> first.eval("all = (); for k in range(16) { all = (all, " + sixteenth + ") }"));
      kept = first.eval("all");
      assertEquals(2, kept.getArraySize());
      assertEquals(6, first.eval("sum(arange(4))").asInt());
    }
    try (Embedded second = Embedded.on("cpu")) {
      assertEquals(total / 16, second.eval(sixteenth).getArraySize());
    }
    Reference.reachabilityFence(kept);
  }

  /** Each context has an empty disk cache, which it writes to only if it compiles. */
  @Test
  void contextsShareCompiledCode(@TempDir Path folder) throws Exception {
    try (Embedded first = caching(folder.resolve("first"))) {
      assertTrue(compiles(first, folder.resolve("first")));
      try (Embedded second = caching(folder.resolve("second"))) {
        assertFalse(compiles(second, folder.resolve("second")));
      }
    }
  }

  private static Embedded caching(Path cache) {
    return new Embedded(
        Embedded.builder("cpu")
            .allowIO(IOAccess.ALL)
            .option("heddle.Cache", cache.toString())
            .build());
  }

  private static boolean compiles(Embedded heddle, Path cache) throws IOException {
    assertEquals(
        1234,
        heddle.eval("kernel common[i](write a) { a[i] = 1234 }; a = [0]; common(a); a[0]").asInt());
    try (Stream<Path> files = Files.walk(cache)) {
      return files.anyMatch(Files::isRegularFile);
    }
  }
}
