package dev.heddle.tck;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.tck.generated.CompareGenerated;
import dev.heddle.tck.generated.CountComparison;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** The {@code cuda} backend, on a GPU or the simulator. */
class CudaTest {
  @TempDir private Path folder;

  @BeforeEach
  void requireGpu() {
    Gpu.require();
  }

  @TestFactory
  Stream<DynamicTest> programsMatchTheInterpreter() throws IOException {
    return Program.withKernels().stream()
        .map(
            program -> DynamicTest.dynamicTest(program.name(), () -> Gpu.compare(program, folder)));
  }

  @TestFactory
  Stream<DynamicTest> codeForGpusAloneMatchesTheInterpreter() throws IOException {
    return Gpu.ownPrograms().stream()
        .map(file ->
            DynamicTest.dynamicTest(file.getFileName().toString(), () -> Gpu.compare(file)));
  }

  @Test
  void generatedKernelsMatchTheInterpreter() {
    List<String> log = new ArrayList<>();
    assertTrue(
        CompareGenerated.agree("cuda", 2_000_000, 30, 1, log::add), () -> String.join("\n", log));
  }

  @Test
  void generatedKernelsCountAlike() throws IOException {
    assertEquals(List.of(), CountComparison.differences("cuda", 3_000_000, 20, folder));
  }

  @Test
  void laterLaunchesDoNotRunAfterAFaultAndTheContextStaysUsable() {
    try (Context context = context().build()) {
      context.eval(
          "heddle", "kernel set[i](write a, v) { a[i] = v }; a = zeros(3, i64); b = zeros(3, i64)");
      PolyglotException fault =
          assertThrows(
              PolyglotException.class,
              () -> context.eval("heddle", "set(b, 1); set[4](a, 2); set(b, 3)"));
      assertEquals("a[i]", fault.getSourceLocation().getCharacters().toString());
      assertEquals(
          "([1, 1, 1], [5, 5, 5])", context.eval("heddle", "set(a, 5); str((b, a))").asString());
    }
  }

  @Test
  void rangesPastTheGridsLimits() {
    assertEquals(
        new Run(
            0, "[70000, 2449965000] [70000, 2449965000] [600000, 179999700000] 3000000001\n", ""),
        Run.heddle(
            "--backend=cuda",
            "-e",
            """
            kernel tall[r, c](rw t) { atomic_add(t[0], 1); atomic_add(t[1], group_id(0)) }
            kernel deep[p, r, c](rw t) { atomic_add(t[0], 1); atomic_add(t[1], group_id(0)) }
            kernel rows[r, c](rw t) { if c == 0 { atomic_add(t[0], 1); atomic_add(t[1], r) } }
            kernel far[i](write t) { t[i - 3000000000] = i }
            a, b, c, d = zeros(2, i64), zeros(2, i64), zeros(2, i64), zeros(2, i64)
            tall[70000, 1, group=(1, 1)](a)
            deep[70000, 1, 1, group=(1, 1, 1)](b)
            rows[600000, 17](c)
            far[3000000000:3000000002](d)
            print(a, b, c, d[1])
            """));
  }

  @Test
  void contextsOnSeveralThreadsShareTheDevice() throws InterruptedException, ExecutionException {
    List<Callable<Long>> jobs =
        LongStream.range(0, 4)
            .<Callable<Long>>mapToObj(seed ->
                () -> {
                  try (Context context = context().build()) {
                    return context
                        .eval(
                            "heddle",
                            "kernel add[i](rw x, v) { x[i] += v }; x = zeros(500, i64); for k in range(50) { add(x, "
                                + seed
                                + "); x[k] += 1 }; sum(x)")
                        .asLong();
                  }
                })
            .toList();
    try (ExecutorService threads = Executors.newFixedThreadPool(jobs.size())) {
      List<Future<Long>> results = threads.invokeAll(jobs);
      for (int seed = 0; seed < results.size(); seed++) {
        assertEquals(25_000L * seed + 50, results.get(seed).get());
      }
    }
  }

  @Test
  void theCallingThreadKeepsItsOwnCudaContext() throws Throwable {
    try (Arena arena = Arena.ofConfined()) {
      SymbolLookup driver = SymbolLookup.libraryLookup("libcuda.so.1", arena);
      MemorySegment slot = arena.allocate(JAVA_LONG);
      call(driver, "cuCtxCreate_v2", slot.address());
      long own = slot.get(JAVA_LONG, 0);
      List<Long> current = new ArrayList<>();
      Executable look =
          () -> {
            call(driver, "cuCtxGetCurrent", slot.address());
            current.add(slot.get(JAVA_LONG, 0));
          };
      try (Context context = context().build()) {
        context.eval("heddle", "kernel k[i](write a) { a[i] = 1 }; a = zeros(3); k(a); a[0]");
        look.execute();
        assertThrows(PolyglotException.class, () -> context.eval("heddle", "k[4](a)"));
        look.execute();
      } finally {
        look.execute();
        call(driver, "cuCtxDestroy_v2", own);
      }
      assertEquals(List.of(own, own, own), current);
    }
  }

  /** Any arguments after the first are 0. */
  private static void call(SymbolLookup driver, String function, long first) throws Throwable {
    MethodHandle handle =
        Linker.nativeLinker()
            .downcallHandle(
                driver.findOrThrow(function),
                FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_INT));
    assertEquals(0, (int) handle.invokeExact(first, 0, 0), function);
  }

  @Test
  void aDeviceThatIsNotThereIsAnError() {
    Run run = Run.heddle("--backend=cuda", "--device=99", "-e", "kernel k[i]() { }; k[1]()");
    assertEquals(1, run.status());
    assertTrue(run.err().contains("no usable GPU number 99"), run.err());
  }

  private static Context.Builder context() {
    return Context.newBuilder("heddle").allowNativeAccess(true).option("heddle.Backend", "cuda");
  }
}
