package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.tck.generated.CompareGenerated;
import dev.heddle.tck.generated.CountComparison;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.opentest4j.TestAbortedException;

/** The bundle's {@code check-gpu}: everything that only a GPU can show, as one Markdown report. */
public final class GpuReport {
  private static final List<String> WORKLOADS =
      List.of(
          "saxpy", "stencil", "mandelbrot", "blackscholes", "nbody", "matmul", "histogram", "spmv");
  private static final Path BENCHMARKS = Run.ROOT.resolve("examples/benchmarks");

  /** The one that {@code peers_cuda.cpp} opens. */
  private static final String PEERS_DEVICE = "--device=0";

  private static final long TIMEOUT_MILLIS = 3000;
  private static final String[][] ENDLESS = {
    {"`while`", "while n[0] > 1 { }"},
    {"`for`", "s = 0.0; for j in range(n[0]) { s = s / 2 + x[0] }; if s < 0 { x[0] = s }"},
    {"barriers", "for j in range(n[0]) { if group_sum(j) < 0 { x[0] = 1 } }"}
  };

  private final PrintStream report;
  private final Path work;
  private final boolean small;
  private boolean failed;
  private boolean skipped;

  private interface Step {
    void run() throws Exception;
  }

  private GpuReport(PrintStream report, Path work, boolean small) {
    this.report = report;
    this.work = work;
    this.small = small;
  }

  public static void main(String[] arguments) throws Exception {
    List<String> words = new ArrayList<>(List.of(arguments));
    boolean small = words.remove("--small");
    int kernels = small ? 10 : 300;
    int at = words.indexOf("--kernels");
    if (at >= 0 && at + 1 < words.size() && words.get(at + 1).matches("\\d{1,9}")) {
      kernels = Integer.parseInt(words.remove(at + 1));
      words.remove(at);
    }
    if (words.size() > 1 || words.stream().anyMatch(word -> word.startsWith("-"))) {
      System.err.println("usage: check-gpu [--small] [--kernels COUNT] [REPORT.md]");
      System.exit(2);
    }
    try (PrintStream report =
        new PrintStream(
            words.isEmpty() ? "gpu-report.md" : words.getFirst(), StandardCharsets.UTF_8)) {
      System.exit(
          new GpuReport(report, Files.createTempDirectory("heddle-check"), small).write(kernels)
              ? 0
              : 1);
    }
  }

  private boolean write(int kernels) {
    say(
        "# Heddle on "
            + (Gpu.IS_SIMULATED ? "a simulated GPU: the times mean nothing" : "a GPU")
            + "\n\n```\n"
            + Run.heddle("devices").out()
            + "```");
    if (!Gpu.IS_PRESENT) {
      return false;
    }
    section("Programs", this::programs);
    section(
        "Generated kernels",
        () -> {
          int jobs = Math.clamp(Runtime.getRuntime().availableProcessors() / 2, 1, 8);
          failed |= !CompareGenerated.agree("cuda", 0, kernels, jobs, line -> say("    " + line));
          assertEquals(
              List.of(), CountComparison.differences("cuda", 0, Math.max(1, kernels / 10), work));
          say("\nCoverage counts are equal.");
        });
    section("Stopping", this::stopping);
    section("cuda-gdb", this::debugger);
    section("Benchmarks", this::benchmarks);
    section("Array operations and atomics", this::operations);
    say(
        "\n"
            + (failed
                ? "**Some checks failed.**"
                : skipped ? "No check failed, but some were not run." : "Every check passed."));
    return !failed;
  }

  private void programs() throws IOException {
    List<Program> programs =
        Program.withKernels().stream()
            .filter(program -> !small || program.name().startsWith("groups"))
            .toList();
    long passed =
        programs.stream()
            .filter(program -> attempt(program.name(), () -> Gpu.compare(program, work)))
            .count();
    say(
        passed
            + " of "
            + programs.size()
            + " match the interpreter: optimized, with `-g`, and in their coverage counts.");
    List<Path> own = Gpu.ownPrograms();
    long same =
        own.stream().filter(file -> attempt(file.toString(), () -> Gpu.compare(file))).count();
    say(
        same
            + " of "
            + own.size()
            + " programs for tiles, row reductions, atomics and unrolled loops match it too.");
  }

  private void stopping() {
    say("| Endless kernel | Stopped after, ms |\n|---|---|");
    try (Context context =
        Embedded.builder("cuda").option("heddle.Timeout", TIMEOUT_MILLIS + "ms").build()) {
      for (String[] endless : ENDLESS) {
        // The first launch compiles the kernel, and ends at once.
        context.eval(
            "heddle",
            "kernel k[i](rw x, read n) { %s }; x = zeros(1); fn run(n) { k[%d, group=64](x, [n]) }; run(1)"
                .formatted(endless[1], small ? 64 : 1 << 20));
        long start = System.nanoTime();
        assertTrue(
            assertThrows(PolyglotException.class, () -> context.eval("heddle", "run(1 << 60)"))
                .isInterrupted());
        say(
            "| %s | %d |"
                .formatted(endless[0], (System.nanoTime() - start) / 1_000_000 - TIMEOUT_MILLIS));
        assertEquals(7, context.eval("heddle", "run(1); x[0] = 7; run(1); x[0]").asDouble());
      }
    }
    say("\nThe context stayed usable.");
  }

  private void operations() throws IOException, InterruptedException {
    String program = BENCHMARKS + "/heddle/operations.hed";
    String size = small ? "small" : "full";
    List<String> ours =
        Tools.run(Run.ROOT + "/heddle", "--backend=cuda", program, size).lines().toList();
    List<String> cpu =
        Tools.run(Run.ROOT + "/heddle", "--backend=cpu", program, size).lines().toList();
    say("| Operation | GPU, ms | CPU, ms | On the GPU |\n|---|---|---|---|");
    for (int line = 0; line < cpu.size(); line++) {
      String[] own = ours.get(line).split(" \\| ", -1);
      String[] other = cpu.get(line).split(" \\| ", -1);
      say("| %s | %s | %s | %s |".formatted(own[0], own[1], other[1], own[2]));
      assertEquals(other[3], own[3], "the bits of " + own[0]);
    }
    say("\nThe results have the same bits.");
  }

  private void debugger() throws IOException, InterruptedException {
    assumeTrue(!Gpu.IS_SIMULATED, "cuda-gdb needs a real GPU");
    new GdbSession("cuda-gdb")
        .then("tbreak tour.hed:10 if i == 517")
        .visits("run", 10)
        .says("info args", "i = 517", "unused = 9")
        .says("print foo", "_i32 = 7")
        .visits("next", 11, 12, 13)
        .says("print t", "517")
        .says("print m.shape", "{2, 3}")
        .prints("set var scale = 1")
        .says("continue", "[6205.0, 3.0, 6229.0]")
        .run("--backend=cuda", "tour.hed");
    new GdbSession("cuda-gdb")
        .then("tbreak groups.hed:4 if v == 5")
        .visits("run", 4)
        .says("bt", "swap", "mirror")
        .says("print *tile.data@4", "4, 5, 6, 7")
        .run("--backend=cuda", "groups.hed");
    say("Breakpoints, stepping, values, shared memory and `set var` work.");
  }

  private void benchmarks() throws IOException, InterruptedException {
    String ptx = peersPtx(work).toString();
    String peer = work.resolve("peers_cuda").toString();
    String libraries =
        Objects.requireNonNullElse(System.getenv("LD_LIBRARY_PATH"), "").replaceAll(":+", ",");
    Tools.run(
        "nvcc",
        "-O2",
        "--cudart=none",
        BENCHMARKS + "/peers/peers_cuda.cpp",
        "-L" + libraries,
        "-Xlinker",
        "-l:libcuda.so.1",
        "-o",
        peer);
    say("| Workload | Heddle, ms | nvcc, ms | Ratio |\n|---|---|---|---|");
    double logarithms = 0;
    for (String workload : WORKLOADS) {
      String size = small ? "small" : "full";
      double[] ours =
          figures(
              Tools.run(
                  Run.ROOT + "/heddle",
                  "--backend=cuda",
                  PEERS_DEVICE,
                  BENCHMARKS + "/heddle/" + workload + ".hed",
                  size));
      double[] theirs =
          figures(small ? Tools.run(peer, ptx, workload, size) : Tools.run(peer, ptx, workload));
      say(
          String.format(
              Locale.ROOT,
              "| %s | %.4f | %.4f | %.2f |",
              workload,
              1e3 * ours[0],
              1e3 * theirs[0],
              ours[0] / theirs[0]));
      assertEquals(theirs[1], ours[1], 1e-4 * Math.abs(theirs[1]), "the checksum of " + workload);
      logarithms += Math.log(ours[0] / theirs[0]);
    }
    say(
        String.format(
            Locale.ROOT,
            "\nThe checksums agree. The geometric mean of the ratios is %.2f.",
            Math.exp(logarithms / WORKLOADS.size())));
  }

  /**
   * The kernels in CUDA C, for the target and the version of PTX that Heddle's own have. nvcc
   * states its newest version, which an older driver refuses, though these kernels use nothing new.
   */
  static Path peersPtx(Path folder) throws IOException, InterruptedException {
    assertEquals(
        new Run(0, "", ""),
        Run.heddle(
            "--backend=cuda", PEERS_DEVICE, "--dump=" + folder, "-e", "kernel k[i]() { }; k[1]()"));
    String ours = Files.readString(folder.resolve("k.1.ptx"));
    Path ptx = folder.resolve("peers.ptx");
    Tools.run(
        "nvcc",
        "-O3",
        "--fmad=false",
        "-arch=" + ours.replaceFirst("(?s).*?\\.target (sm_\\d+).*", "$1"),
        "-ptx",
        BENCHMARKS + "/peers/peers.cu",
        "-o",
        ptx.toString());
    String version = ours.replaceFirst("(?s).*?(\\.version \\S+).*", "$1");
    return Files.writeString(ptx, Files.readString(ptx).replaceFirst("\\.version \\S+", version));
  }

  private static double[] figures(String line) {
    return Arrays.stream(line.strip().split(" ", -1)).mapToDouble(Double::parseDouble).toArray();
  }

  private void section(String title, Step step) {
    say("\n## " + title + "\n");
    attempt(title, step);
  }

  private boolean attempt(String name, Step step) {
    try {
      step.run();
      return true;
    } catch (TestAbortedException e) {
      skipped = true;
      say("**Not run.** " + e.getMessage());
    } catch (Exception | AssertionError e) {
      failed = true;
      say("**Failed:** " + name + "\n\n" + String.valueOf(e).indent(4));
    }
    return false;
  }

  private synchronized void say(String line) {
    System.out.println(line);
    report.println(line);
    report.flush();
  }
}
