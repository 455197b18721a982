package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Heddle asks of the driver, read from the simulator's trace. */
class CudaTraceTest {
  private static final long ARRAY = 128 * 128 * 8;
  private static final long PAGE = 4096;

  /** The status words, which come back whenever the host waits. */
  private static final long SMALL = 512;

  @TempDir private Path folder;
  private String trace = "";

  @BeforeEach
  void requireSimulator() {
    Gpu.requireSimulator();
  }

  @Test
  void aStencilUploadsOnceAndDownloadsOnlyWhatIsRead() throws Exception {
    Run run =
        run(
            Map.of(),
            "--backend=cuda",
            "--profile",
            "-e",
            """
            kernel step[r, c](read a, write b) { b[r, c] = (a[r - 1, c] + a[r + 1, c]) / 2 }
            a, b = zeros((128, 128)), zeros((128, 128))
            for r in range(128) { a[r] = 1 }
            for t in range(20) { step[1:127, 128](a, b); a, b = b, a }
            print(a[64, 64])
            """);
    assertEquals("1.0\n", run.out());
    assertEquals(ARRAY, copied("HtoD").stream().mapToLong(bytes -> bytes).sum());
    assertEquals(List.of(PAGE), copied("DtoH"));
    assertEquals(1, lines("module "));
    assertEquals(20, lines("launch "));
    assertTrue(
        run.err().matches("(?s).*step +cuda +20 .* " + ARRAY + " +" + PAGE + " .*"), run.err());
  }

  @Test
  void anElementKernelKeepsItsPlanAndItsSumsOnTheDevice() throws Exception {
    String program =
        """
        kernel number[e](write edges) { edges[e] = [e, e + 1] }
        kernel add(inc ends, inc total) { ends += 0.5; total[0] += 1 }
        edges, sums, total = zeros((4096, 2), i32), zeros(4097), zeros(1)
        number[4096](edges)
        for t in range(%d) { add(via(sums, edges), whole(total)) }
        print(sums[1], total)
        """;
    assertEquals(
        "1.0 [4096.0]\n", run(Map.of(), "--backend=cuda", "-e", program.formatted(1)).out());
    List<List<Long>> once = List.of(copied("HtoD"), copied("DtoH"));
    assertEquals(
        "5.0 [20480.0]\n", run(Map.of(), "--backend=cuda", "-e", program.formatted(5)).out());
    assertEquals(once, List.of(copied("HtoD"), copied("DtoH")));
  }

  @Test
  void arrayOperationsStayOnTheDevice() throws Exception {
    Run run =
        run(
            Map.of(),
            "--backend=cuda",
            "-e",
            """
            x = tabulate((64, 128), (r, c) => f32((r * 7 + c) % 5))
            for turn in range(3) { x = x * 2 - x }
            y = cumsum(sort(x @ x.T), axis=1)
            y[:, 0] = sum(y, axis=0) + f32(argsort(y[0]))
            print(y[63, 0])
            """);
    assertEquals("", run.err());
    assertEquals(List.of(), copied("HtoD"));
    assertEquals(List.of(PAGE), copied("DtoH"));
  }

  @Test
  void launchesDoNotWaitAndAStoreMovesOnePage() throws Exception {
    Run run =
        run(
            Map.of(),
            "--backend=cuda",
            "-e",
            "kernel k[i](rw x) { x[i] += 1 }; x = zeros(9000); k(x); k(x); k(x); x[0] = 7; k(x); print(x[0], x[8999])");
    assertEquals(new Run(0, "8.0 4.0\n", ""), run);
    assertTrue(trace.matches("(?s).*launch [^\n]*\nlaunch [^\n]*\nlaunch .*"), trace);
    assertEquals(List.of(PAGE), copied("HtoD"));
    assertEquals(List.of(PAGE, PAGE, 9000 * 8 % PAGE), copied("DtoH"));
  }

  @Test
  void aFullDeviceEvictsAndLosesNothing() throws Exception {
    Run run =
        run(
            Map.of("CUDA_SIM_MEMORY", "1M", "CUDA_SIM_QUIET", "1"),
            "--backend=cuda",
            "-e",
            """
            kernel add[i](rw x, v) { x[i * 500] += v }
            all = (zeros(50000), zeros(50000), zeros(50000), zeros(50000))
            for turn in range(3) { for k in range(4) { add[100](all[k], k) } }
            for garbage in range(5) { add[1](zeros(50000), 1) }
            print(sum(all[1]), sum(all[2]), sum(all[3]))
            add[1](zeros(200000), 1)
            """);
    assertEquals("300.0 600.0 900.0\n", run.out());
    assertTrue(
        run.err()
            .startsWith(
                "<command>:6:1: error: the GPU has no room for the arrays of this launch: 1600000 bytes"),
        run.err());
  }

  @Test
  void aMissingDeviceIsNamedAndAutoIsQuiet() throws Exception {
    Map<String, String> none = Map.of("CUDA_SIM_DEVICES", "0");
    assertTrue(
        run(none, "devices").out().contains("cuda    not available: the driver finds no device"));
    assertEquals(
        new Run(
            1,
            "",
            "heddle: error: the `cuda` backend is not available: the driver finds no device\n"),
        run(none, "--backend=cuda", "-e", "print(1)"));
  }

  @Test
  void aMissingLibraryIsNamed() throws Exception {
    assertTrue(
        run(Map.of("LD_LIBRARY_PATH", ""), "devices")
            .out()
            .matches("(?s).*cuda    (device|not available: NVIDIA's driver library).*"));
  }

  /** ptxas refuses an instruction that is newer than the stated version. */
  @Test
  void checkGpuAsksNoNewerDriverForNvccsKernelsThanForHeddles() throws Exception {
    Path peers = GpuReport.peersPtx(folder);
    assertEquals(header(folder.resolve("k.1.ptx")), header(peers));
    Tools.run("ptxas", "-arch=sm_90", peers.toString(), "-o", folder + "/peers.cubin");
  }

  private static List<String> header(Path ptx) throws IOException {
    return Files.readAllLines(ptx).stream()
        .filter(line -> line.startsWith(".version") || line.startsWith(".target"))
        .toList();
  }

  @Test
  void anIllegalAccessIsAnErrorAndNoCrash() throws Exception {
    Run run =
        run(
            Map.of("CUDA_SIM_QUIET", "1"),
            "--backend=cuda",
            "-e",
            "@unchecked kernel k[i](rw x, far) { x[far] = 1 }; x = zeros(1); k[1](x, 1 << 40); print(x)");
    assertEquals(1, run.status());
    assertTrue(
        run.err()
            .matches(
                "(?s)[^\n]*error: the CUDA driver could not [^\n]*ILLEGAL_ADDRESS.*@unchecked.*process is restarted.*"),
        run.err());
  }

  @Test
  void autoLeavesTheDriverAloneForSmallWork() throws Exception {
    assertEquals(
        new Run(0, "1.0\n", ""),
        run(
            Map.of(),
            "-e",
            "kernel k[i](rw x) { x[i] += 1 }; x = zeros(100000); k(x); print(x[0])"));
    assertEquals("", trace);
  }

  private Run run(Map<String, String> environment, String... arguments)
      throws IOException, InterruptedException {
    Path file = Files.writeString(folder.resolve("trace"), "");
    ProcessBuilder command =
        new ProcessBuilder(
            Stream.concat(Stream.of(Run.ROOT.resolve("heddle").toString()), Stream.of(arguments))
                .toList());
    command.environment().putAll(environment);
    command.environment().put("CUDA_SIM_TRACE", file.toString());
    Run run = Run.process(command);
    trace = Files.readString(file);
    if (!trace.contains("fault ")) {
      assertEquals(0, lines("leak "), trace);
      assertEquals(lines("alloc "), lines("free "), trace);
      assertEquals(lines("module "), lines("unload "), trace);
    }
    return run;
  }

  private long lines(String start) {
    return trace.lines().filter(line -> line.startsWith(start)).count();
  }

  private List<Long> copied(String kind) {
    return Pattern.compile("copy kind=" + kind + " bytes=(\\d+)")
        .matcher(trace)
        .results()
        .map(copy -> Long.valueOf(copy.group(1)))
        .filter(bytes -> bytes > SMALL)
        .toList();
  }
}
