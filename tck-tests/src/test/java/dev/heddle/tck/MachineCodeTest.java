package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.tck.sass.Family;
import dev.heddle.tck.sass.Modules;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Gatherers;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Kernels whose results differ must differ in a GPU's machine code. This needs no GPU. */
class MachineCodeTest {
  private static final List<String> ARCHITECTURES = List.of("sm_80", "sm_90", "sm_100", "sm_120");
  private static final int FAMILIES_PER_RUN = 20;

  @TempDir private Path work;

  private record Kernel(int family, String name, String body, String results) {}

  @TestFactory
  Stream<DynamicTest> generatedKernelsDiffer() {
    return LongStream.range(0, Long.getLong("heddle.sassFamilies", 12))
        .boxed()
        .gather(Gatherers.windowFixed(FAMILIES_PER_RUN))
        .map(seeds ->
            DynamicTest.dynamicTest(
                "from seed " + seeds.getFirst(),
                () -> compare(seeds.stream().map(Family::generate).toList())));
  }

  @Test
  void kernelsThatPtxasWouldConfuseDiffer() throws IOException, InterruptedException {
    compare(
        List.of(
            family("i32", "y[i] = min(a, %s, c)", "abs(b)", "-abs(b)"),
            family("i32", "y[i] = max(a, %s, c)", "b", "-b", "0 - b", "b * -1", "~b + 1"),
            family("i16", "y[i] = max(a, %s, c)", "b", "-b"),
            family("i16", "y[i] = min(i32(%s), a) // 7", "-b", "-i32(b)")));
  }

  private static Family family(String type, String body, String... holes) {
    return new Family(type, Stream.of(holes).map(body::formatted).toList());
  }

  private void compare(List<Family> families) throws IOException, InterruptedException {
    Tools.require("ptxas");
    Path folder = Files.createTempDirectory(work, "run");
    List<Kernel> kernels = interpret(families, folder);
    List<String> modules = new ArrayList<>();
    for (Kernel kernel : kernels) {
      modules.add(Files.readString(folder.resolve(kernel.name + ".1.ptx")));
    }
    Path ptx = Files.writeString(folder.resolve("all.ptx"), Modules.join(modules));
    Path cubin = folder.resolve("all.cubin");
    List<String> confused = new ArrayList<>();
    for (String architecture : ARCHITECTURES) {
      Tools.run("ptxas", "-arch=" + architecture, ptx.toString(), "-o", cubin.toString());
      Map<String, ByteBuffer> code = Modules.machineCode(Files.readAllBytes(cubin));
      Map<Map.Entry<Integer, ByteBuffer>, Kernel> seen = new HashMap<>();
      for (Kernel kernel : kernels) {
        ByteBuffer own = Objects.requireNonNull(code.get(kernel.name));
        Kernel twin = seen.computeIfAbsent(Map.entry(kernel.family, own), _ -> kernel);
        if (!twin.results.equals(kernel.results)) {
          confused.add(
              "%s, %s: `%s` and `%s`"
                  .formatted(
                      architecture, families.get(kernel.family).type(), twin.body, kernel.body));
        }
      }
    }
    assertTrue(confused.isEmpty(), "the same machine code for\n" + String.join("\n", confused));
  }

  /** Also dumps each kernel's PTX into the folder. */
  private static List<Kernel> interpret(List<Family> families, Path folder) {
    List<Kernel> kernels = new ArrayList<>();
    for (int f = 0; f < families.size(); f++) {
      Family family = families.get(f);
      Run run =
          Run.heddle(
              "--backend=interp", "--dump", folder.toString(), "-e", family.program("k" + f));
      assertEquals(0, run.status(), run.err());
      List<String> results = run.out().lines().toList();
      for (int n = 0; n < family.bodies().size(); n++) {
        kernels.add(new Kernel(f, "k" + f + "_" + n, family.bodies().get(n), results.get(n)));
      }
    }
    return kernels;
  }
}
