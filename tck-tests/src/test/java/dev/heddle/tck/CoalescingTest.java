package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How many sectors of memory a warp's loads touch, from their addresses under the simulator. */
class CoalescingTest {
  private static final int SECTOR = 32;
  private static final int WARP = 32;

  @TempDir private static Path folder;
  private static OtherMachine machine;

  /** One execution of a load by the threads of a warp. */
  private record Request(String place, int warp, int turn) {}

  @BeforeAll
  static void start() throws IOException, InterruptedException {
    Gpu.requireSimulator();
    // An empty library gives the simulator another name than that of the library in front of it.
    Path behind = folder.resolve("libbehind.so");
    Tools.run("cc", "-shared", "-x", "c", "/dev/null", "-o", behind.toString());
    Tools.run(
        "cc",
        "-shared",
        "-fPIC",
        "-o",
        folder + "/libcuda.so.1",
        Run.ROOT + "/tck-tests/src/test/resources/drivers/log_loads.c",
        "-L" + folder,
        "-Wl,--no-as-needed",
        "-lbehind",
        "-ldl");
    Files.copy(
        Path.of(System.getenv("CUDA_SIM_DIR"), "libcuda.so.1"),
        behind,
        StandardCopyOption.REPLACE_EXISTING);
    machine =
        new OtherMachine(Map.of("LD_LIBRARY_PATH", folder.toString(), "LOADS", folder + "/loads"));
  }

  @AfterAll
  static void stop() throws IOException {
    if (machine != null) {
      machine.close();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sum(ones32(40, 304), axis=-1)",
        "argmax(ones32(40, 304), axis=-1)",
        "sum(ones32(40, 304).T, axis=0)",
        "sum(ones32(304, 40).T, axis=-1)",
        "sum(ones32(2048, 32).T, axis=-1)",
        "ones32(64, 96) @ ones32(96, 64)",
        "ones32(96, 64).T @ ones32(64, 96).T"
      })
  void everySectorThatIsLoadedIsUsedWhole(String operation) throws IOException {
    assertEquals(1, sectorsOverLeast(loads(operation)), 0.01);
  }

  /** Only a row's 32 partial sums are then read by one thread. */
  @ParameterizedTest
  @ValueSource(strings = {"sum(ones32(20, 2048), axis=-1)", "sum(ones32(20, 2048).T, axis=0)"})
  void soIsThatOfALongRow(String operation) throws IOException {
    assertEquals((2048.0 + 8 * 32) / (2048 + 32), sectorsOverLeast(loads(operation)), 0.01);
  }

  @Test
  void aThreadForEachRowUsesAnEighth() throws IOException {
    String kernel =
        "kernel k[i](read a, write s) { for v in a[i] { s[i] = v } }; k(ones32(64, 96), zeros(64, f32))";
    assertEquals(8, sectorsOverLeast(loads(kernel)), 0.01);
  }

  @Test
  void aProductLoadsEachElementOnceForEachTile() throws IOException {
    int loads = loads("ones32(128, 48) @ ones32(48, 64)").stream().mapToInt(List::size).sum();
    assertEquals(128 * 48 + 2 * 48 * 64, loads);
  }

  private static double sectorsOverLeast(Collection<List<Long>> requests) {
    long sectors = 0;
    long bytes = 0;
    for (List<Long> addresses : requests) {
      sectors += addresses.stream().map(address -> address / SECTOR).distinct().count();
      bytes += Float.BYTES * addresses.stream().distinct().count();
    }
    return (double) sectors * SECTOR / (double) bytes;
  }

  /** The addresses of each request for {@code f32} elements. */
  private static Collection<List<Long>> loads(String program) throws IOException {
    Path log = folder.resolve("loads");
    Files.writeString(log, "");
    Run run =
        machine.heddle(
            "--backend=cuda", "-e", "fn ones32(m, n) { return ones((m, n), f32) }; " + program);
    assertEquals(new Run(0, "", ""), run);
    Map<String, Integer> turns = new HashMap<>();
    Map<Request, List<Long>> requests = new HashMap<>();
    for (String line : Files.readAllLines(log)) {
      String[] words = line.split(" ", -1);
      int turn = turns.merge(words[0] + " " + words[1], 1, Integer::sum);
      requests
          .computeIfAbsent(
              new Request(words[0], Integer.parseInt(words[1]) / WARP, turn),
              _ -> new ArrayList<>())
          .add(Long.valueOf(words[2]));
    }
    return requests.values();
  }
}
