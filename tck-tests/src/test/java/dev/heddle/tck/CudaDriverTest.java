package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Cards and drivers that are not ideal, played by {@code fake_cuda.c}. The machine has that driver
 * and nothing else of CUDA. Closing it checks that no thread was left with another CUDA context.
 */
@EnabledOnOs(OS.LINUX)
class CudaDriverTest {
  private static final String ON_CPU = "1.0\n";
  private static final String ON_GPU = "0.0\n";
  private static final String BROKEN =
      "heddle: warning: kernels stay on the CPU, .*ILLEGAL_ADDRESS\n.*\n";

  @TempDir private static Path folder;
  private static OtherMachine machine;

  @BeforeAll
  static void start() throws IOException, InterruptedException {
    Tools.run(
        "cc",
        "-shared",
        "-fPIC",
        "-o",
        folder.resolve("libcuda.so.1").toString(),
        Run.ROOT.resolve("tck-tests/src/test/resources/drivers/fake_cuda.c").toString());
    machine = machine("powefff", 12_040);
  }

  @AfterAll
  static void stop() throws IOException {
    if (machine != null) {
      machine.close();
    }
  }

  private static OtherMachine machine(String gpus, int version) throws IOException {
    return new OtherMachine(
        Map.of(
            "LD_LIBRARY_PATH", folder.toString(),
            "CUDA_HOME", folder.toString(),
            "FAKE_GPUS", gpus,
            "FAKE_VERSION", Integer.toString(version)));
  }

  /**
   * After one slow work-item, {@code auto} expects so much of the next launch that it waits for the
   * GPU.
   */
  private static String heavy(String name) {
    return """
    kernel NAME[i](write x, turns) { v = 1.0; for t in range(turns) { v = sqrt(v + f64(t)) }; x[i] = v }
    NAME(zeros(1), 1000000)
    x = zeros(100000)
    NAME(x, 0)
    print(x[0])
    """
        .replace("NAME", name);
  }

  private static void assertSays(String text, String... parts) {
    for (String part : parts) {
      assertTrue(text.contains(part), text);
    }
  }

  @Test
  void devicesSaysWhichCardsAreLeftAlone() throws IOException {
    assertEquals(
        List.of(
            "(unusable: its compute mode prohibits all use)",
            "(unusable: it is too old, with a compute capability below 7.5)",
            "(`auto` does not use it: a watchdog ends long launches)",
            "(`auto` does not use it: its compute mode admits only one process)",
            "",
            "",
            ""),
        machine
            .heddle("devices")
            .out()
            .lines()
            .filter(line -> line.startsWith("cuda"))
            .map(line -> line.replaceFirst(".* 8192 MiB ?", ""))
            .toList());
  }

  @Test
  void autoKeepsOffAnOnlyCardThatHasAWatchdog() throws IOException {
    try (OtherMachine desktop = machine("w", 13_000)) {
      assertEquals(new Run(0, ON_CPU, ""), desktop.heddle("-e", heavy("k")));
    }
  }

  @Test
  void autoTakesASmallerCardThatIsFree() throws IOException {
    assertEquals(new Run(0, ON_GPU, ""), machine.heddle("-e", heavy("k")));
  }

  @Test
  void autoWarnsOnceOfANumberedCardThatItLeavesAlone() throws IOException {
    for (int device = 0; device < 4; device++) {
      Run run = machine.heddle("--device=" + device, "-e", heavy("a") + heavy("b"));
      assertEquals(ON_CPU + ON_CPU, run.out());
      assertTrue(
          run.err()
              .matches(
                  "heddle: warning: kernels stay on the CPU, .*GPU number "
                      + device
                      + ".*\n  hint: .*\n"),
          run.err());
    }
  }

  @Test
  void theNamedBackendTakesTheLargestCardAndExplainsATimeout() throws IOException {
    Run run = machine.heddle("--backend=cuda", "-e", heavy("k"));
    assertEquals(1, run.status());
    assertSays(run.err(), "LAUNCH_TIMEOUT", "watchdog", "until this process is restarted");
    assertEquals(
        new Run(0, ON_GPU, ""), machine.heddle("--backend=cuda", "--device=3", "-e", heavy("k")));
  }

  @Test
  void autoKeepsOffACardThatAnEarlierContextBroke() throws IOException {
    assertSays(
        machine.heddle("--backend=cuda", "--device=5", "-e", heavy("wild")).err(),
        "ILLEGAL_ADDRESS",
        "until this process is restarted");
    Run run = machine.heddle("--device=5", "-e", heavy("a") + heavy("b"));
    assertEquals(new Run(0, ON_CPU + ON_CPU, run.err()), run);
    assertTrue(run.err().matches(BROKEN), run.err());
  }

  @Test
  void autoLeavesACardThatBreaksWhileItIsOpen() throws IOException {
    String again = "y = zeros(100000); k(y, 0); print(y[0])";
    Run run = machine.heddle("--device=6", "-e", heavy("k") + heavy("unlucky") + again);
    assertEquals(new Run(0, ON_GPU + ON_CPU + ON_CPU, run.err()), run);
    assertTrue(run.err().matches(BROKEN), run.err());
  }

  @Test
  void codeThatTheDriverRefusesStaysOnTheCpu() throws IOException {
    String otherVersion = "refused(zeros(1, f32), 1000000); refused(zeros(100000, f32), 0)";
    assertEquals(
        new Run(0, ON_CPU + ON_GPU, refusal("refused")),
        machine.heddle("-e", heavy("refused") + otherVersion + "\n" + heavy("k")));
    assertEquals(
        1, machine.heddle("--backend=cuda", "--device=4", "-e", heavy("refused")).status());
  }

  @Test
  void soDoesALaterVariantOfAKernel() throws IOException {
    String shifted = "y = zeros(100000); once[1:100000](y, 0); print(y[1])\n";
    assertEquals(
        new Run(0, ON_GPU + ON_CPU + ON_CPU, refusal("once")),
        machine.heddle("-e", heavy("once") + shifted + shifted));
  }

  private static String refusal(String kernel) {
    return "heddle: warning: the kernel `"
        + kernel
        + "` stays on the CPU, because the CUDA driver could not load a kernel:"
        + " CUDA_ERROR_INVALID_PTX\n  hint: the fake's log\n";
  }

  /** The fake has no name for this status, so only its code can tell. */
  @Test
  void aLaunchThatLacksMemoryIsTriedAgain() throws IOException {
    assertEquals(
        new Run(0, ON_GPU, ""),
        machine.heddle("--backend=cuda", "--device=4", "-e", heavy("crowded")));
  }

  @Test
  void anOldDriverIsNamedAndLeftAlone() throws IOException {
    try (OtherMachine old = machine("f", 10_020)) {
      assertSays(old.heddle("devices").out(), "driver is too old", "CUDA 11 or later");
      assertEquals(new Run(0, ON_CPU, ""), old.heddle("-e", heavy("k")));
    }
  }
}
