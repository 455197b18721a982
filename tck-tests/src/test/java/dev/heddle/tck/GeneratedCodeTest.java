package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the targets emit, read from {@code --dump}. */
class GeneratedCodeTest {
  @TempDir private Path dump;

  @TestFactory
  Stream<DynamicTest> ptxasAcceptsEveryKernel() throws IOException {
    return Program.withKernels().stream()
        .map(program -> DynamicTest.dynamicTest(program.name(), () -> assemble(program)));
  }

  private void assemble(Program program) throws IOException, InterruptedException {
    Tools.require("ptxas");
    Path folder = Files.createTempDirectory(dump, "program");
    Run run = program.run("--backend=interp", "--dump", folder.toString());
    program.check(run);
    List<Path> kernels = Tools.files(folder, ".ptx");
    boolean definesKernel = Files.readString(program.file()).contains("kernel ");
    assertTrue(!kernels.isEmpty() || !definesKernel || run.status() == 1, "nothing was dumped");
    for (Path ptx : kernels) {
      Tools.run("ptxas", "-arch=sm_90", ptx.toString(), "-o", ptx + ".cubin");
    }
  }

  @Test
  void aDivergentLoopIsVectorizedBeforeLlvmSeesIt() throws IOException {
    String module =
        stage(
            "ll", "kernel k[i](rw x) { while x[i] < 100 { x[i] = x[i] * 1.5 } }; k(ones(9, f32))");
    assertTrue(module.matches("(?s).*fmul <\\d+ x float>.*llvm.masked.store.*"), module);
    assertFalse(module.contains("fmul float"), module);
  }

  @Test
  void aKernelWithBarriersStaysVectorized() throws IOException {
    String module =
        stage(
            "opt.ll",
            "kernel k[i](rw x) { t = shared(64, f32); t[local_id()] = x[i]; barrier(); x[i] = t[63 - local_id()] * 3 }; k[64, group=64](ones(64, f32))");
    assertTrue(module.matches("(?s).*fmul <\\d+ x float>.*"), module);
    assertFalse(module.contains("llvm.masked.gather"), module);
  }

  @Test
  void aPolymorphicSumLeavesNoTestInItsLoop() throws IOException {
    String ir =
        stage(
            "ir",
            "kernel k[i](read x, write y) { s = 0; for v in x { s += v }; y[i] = s }; k(ones(3, f32), zeros(3))");
    assertTrue(ir.matches("(?s).*s\\.tag%\\d+: u8 = .* for .*"), ir);
    assertFalse(ir.matches("(?s).* for .*\n      %\\d+: u8 = s\\.tag.*"), ir);
  }

  @Test
  void theIrKeepsLoopsReductionsIndicesAndMathUntilItsPassesLowerThem() throws IOException {
    String program =
        "kernel k[i](read a, rw y, n) { for j in range(n) { y[i] += exp(a[i, j]) + exp(sum(a[i])) } }; k[2](ones((2, 3)), zeros(2), 3)";
    String source = stage("source.ir", program);
    assertEquals(1, source.split("function exp", -1).length - 1, source);
    for (String form :
        List.of(
            "for %\\d+ from 0 to",
            "= sum of %", "= exp %", "a@0\\[0 \\+ %\\d+ \\* %\\d+ \\+ %\\d+ \\* 1]")) {
      assertTrue(source.matches("(?s).*" + form + ".*"), form + " in " + source);
    }
    String lowered = Files.readString(dump.resolve("k.1.ir"));
    assertFalse(lowered.matches("(?s).*(= exp|sum of| \\* ).*"), lowered);
  }

  @Test
  void theScheduleTellsHowTheCodeIsLaidOut() throws IOException {
    String product =
        "kernel k[r, c](read a, read b, write y) { s = f32(0); for j in range(len(b)) { s += a[r, j] * b[j, c] }; y[r, c] = s }; ";
    String small = stage("schedule", product + "m = ones((4, 4), f32); k(m, m, copy(m))");
    assertTrue(
        small.matches(
            "(?s)cpu\n.*per vector: (4|8|16|32)\n.*rows in step: 1\n.*gpu\n.*read-only loads: true\n.*"),
        small);
    String scattered =
        stage(
            "schedule",
            "kernel k[i](read j, inc y) { y[j[i]] += 1 }; k[4](zeros(4, i64), zeros(4))");
    assertTrue(scattered.contains("per vector: 1\n"), scattered);
  }

  @Test
  void smallVectorsNeedNoMemory() throws IOException {
    String program =
        "kernel k[i](rw p: [_, 3], n) { v = zeros(3); for step in range(n) { v = v + p[i] * 2 }; p[i] = v / sqrt(dot(v, v)) }; k[2](ones((2, 3)), 4)";
    assertFalse(stage("opt.ll", program).contains("alloca"));
    assertFalse(stage("ptx", program).contains(".local"));
  }

  @Test
  void floatsAreStrictUnlessTheKernelAsksOtherwise() throws IOException {
    String kernel = "kernel k[i](rw x) { x[i] = (x[i] * x[i] + 1) % 3 }; k(ones(2))";
    assertTrue(stage("ptx", kernel).matches("(?s).*mul\\.rn\\.f64.*add\\.rn\\.f64.*"));
    assertFalse(stage("ll", kernel).matches("(?s).*(contract|frem).*"));
    assertTrue(stage("ll", "@fastmath " + kernel).contains("fmul reassoc contract"));
  }

  @Test
  void uncheckedDropsTheBoundsChecks() throws IOException {
    String kernel = "kernel k[i](rw x) { x[i] += 1 }; k(ones(2))";
    assertTrue(stage("ir", kernel).contains("check"));
    assertFalse(stage("ir", "@unchecked " + kernel).contains("check"));
  }

  @Test
  void aChangingGlobalDoesNotRecompile() throws IOException {
    stage(
        "ir",
        "kernel k[i](rw x) { x[i] += dt }; x = zeros(2); for dt in linspace(0, 1, 5) { k(x) }; assert(x[1] == 2.5)");
    assertFalse(Files.exists(dump.resolve("k.2.ir")));
  }

  @Test
  void aGpuReadsWideAndThroughTheReadOnlyPathOnlyWhereThatIsSafe() throws IOException {
    String kernel = "kernel k[i](read x, write y) { y[i] = x[i] * 2 }; a = ones(64, f32); ";
    assertTrue(stage("ptx", kernel + "k(a, zeros(64, f32))").contains("ld.global.nc.v4.f32"));
    assertFalse(stage("ptx", kernel + "k(a[1:], zeros(63, f32))").contains(".v4"));
    assertFalse(stage("ptx", kernel + "k(a, a)").contains(".nc"));
  }

  @Test
  void aGpuDropsTheChecksThatALaunchCannotFail() throws IOException {
    String kernel =
        "kernel k[i](read x: [n], write y) { if 0 < i < n - 1 { y[i] = x[i - 1] + x[j[i]] } }; ";
    String ptx = stage("ptx", kernel + "j = zeros(9, i64); k(ones(9), zeros(9))");
    assertEquals(1, ptx.split("atom.global.cas", -1).length - 1, ptx);
  }

  @Test
  void aGpuShufflesUnlessARaceCouldPartTheGroup() throws IOException {
    String launch = "; k[64, group=64](ones(64), ones(1))";
    assertTrue(
        stage(
                "ptx",
                "kernel k[i](rw x, read go) { if go[0] > 0 { x[i] = group_sum(x[i]) } }" + launch)
            .contains("shfl.sync"));
    assertFalse(
        stage(
                "ptx",
                "kernel k[i](rw x, read go) { if x[0] > 0 { x[i] = group_sum(x[i]) } }" + launch)
            .contains("shfl.sync"));
  }

  @Test
  void aGpuAddsFloatsItselfAndCopiesASmallArrayBesideALargeOne() throws IOException {
    String ptx =
        stage(
            "ptx",
            "kernel k[i](inc few, inc many) { few[0] += 1; many[i] += f32(i) }; k[999](zeros(1, i32), zeros(9999, f32))");
    assertTrue(ptx.contains("atom.shared.add.u32") && ptx.contains("atom.global.add.f32"), ptx);
  }

  @Test
  void aGpuPollsOnlyInLoopsThatMayBeLong() throws IOException {
    String counted =
        "kernel k[i](rw x, n) { for j in range(n) { x[i] = x[i] / 2 + 1 } }; k(ones(1), %d)";
    String stepped =
        "kernel k[i](rw x, n) { j = 0; while j < n and x[i] < 1.5 { x[i] = x[i] / 2 + 1; j += 1 } }; k(ones(1), %d)";
    for (String program : List.of(counted, stepped)) {
      assertEquals(1, stage("ptx", program.formatted(1000)).split("ld.volatile", -1).length - 1);
      assertTrue(stage("ptx", program.formatted(1_000_000)).split("ld.volatile", -1).length > 2);
    }
  }

  @Test
  void aGpuAggregatesSmallSumsInSharedMemory() throws IOException {
    assertTrue(
        stage("ptx", "kernel k[i](inc bins) { bins[i % 4] += 1 }; k[999](zeros(4, i64))")
            .contains("atom.shared.add.u32"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "saxpy",
        "stencil",
        "mandelbrot",
        "blackscholes",
        "nbody",
        "matmul",
        "histogram",
        "spmv"
      })
  void theBenchmarksNeedNoLocalMemory(String workload) throws IOException, InterruptedException {
    Tools.require("ptxas");
    assertEquals(
        0,
        Run.heddle(
                "--dump",
                dump.toString(),
                Run.ROOT + "/examples/benchmarks/heddle/" + workload + ".hed",
                "small")
            .status());
    for (Path ptx : Tools.files(dump, ".ptx")) {
      String report =
          Run.process(
                  new ProcessBuilder(
                      "ptxas", "-v", "-arch=sm_90", ptx.toString(), "-o", ptx + ".cubin"))
              .err();
      assertTrue(report.contains(" 0 bytes stack frame, 0 bytes spill stores"), report);
    }
  }

  private String stage(String extension, String program) throws IOException {
    assertEquals(
        new Run(0, "", ""), Run.heddle("--backend=cpu", "--dump", dump.toString(), "-e", program));
    return Files.readString(dump.resolve("k.1." + extension));
  }
}
