package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.Machine;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.io.IOAccess;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What becomes of a kernel's machine code: its name, its key in the cache, and its memory. */
class CompiledCodeTest {
  @TempDir private Path folder;

  @Test
  void aKernelMayHaveTheNameOfAnyFunctionBesideIt() throws IOException {
    String program = "kernel NAME[i](rw x) { x[i] += 1 }; x = arange(3); NAME(x); print(x)";
    Run.heddle("-g", "--dump=" + folder, "-e", program.replace("NAME", "k"));
    List<String> names =
        Pattern.compile("@heddle_(\\w+)")
            .matcher(Files.readString(folder.resolve("k.1.ll")))
            .results()
            .map(found -> found.group(1))
            .filter(name -> !name.equals("kernel"))
            .distinct()
            .toList();
    assertTrue(names.containsAll(List.of("wait", "launch", "switch", "fault")), names.toString());
    for (String name : names) {
      assertEquals(
          new Run(0, "[1, 2, 3]\n", ""),
          Run.heddle("-g", "--dump=" + folder, "-e", program.replace("NAME", name)));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "dev.heddle.backend.llvm.Job, default<O2>, default<O1>",
    "dev.heddle.backend.llvm.Compilation, -vectorize-slp=false, -vectorize-slp=FALSE"
  })
  void aHeddleBuiltWithOtherPassesOrFlagsHasOtherKeys(Class<?> patched, String text, String changed)
      throws Exception {
    String name = patched.getName().replace('.', '/') + ".class";
    String original;
    try (InputStream in = ClassLoader.getSystemResourceAsStream(name)) {
      original = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    }
    Path patch = folder.resolve(name);
    Files.createDirectories(patch.getParent());
    Files.writeString(patch, original, StandardCharsets.ISO_8859_1);
    assertEquals(new Key().get(), keyWith(folder));
    Files.writeString(patch, original.replace(text, changed), StandardCharsets.ISO_8859_1);
    assertNotEquals(new Key().get(), keyWith(folder));
  }

  /** The cache's key for one module. */
  public static final class Key implements Supplier<String> {
    @Override
    public String get() {
      return new Job("", Machine.gpu(90), true).key();
    }
  }

  private static String keyWith(Path patches) throws Exception {
    List<URL> path = new ArrayList<>(List.of(patches.toUri().toURL()));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    try (URLClassLoader loader =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      return (String)
          ((Supplier<?>) loader.loadClass(Key.class.getName()).getConstructor().newInstance())
              .get();
    }
  }

  @Test
  void aKernelTooLargeForTheOptimizerSaysSoOnce() {
    String program =
        "kernel k[i](rw a) {\nx = a[i]\n"
            + "for j in range(i % 4) { x += 1 }\n".repeat(1000)
            + "a[i] = x\n}\na = ones(4); k(a); k(a); print(a)";
    Run run = Run.heddle("--backend=cpu", "-e", program);
    assertEquals("[1.0, 2001.0, 4001.0, 6001.0]\n", run.out());
    assertEquals(
        1,
        run.err()
            .lines()
            .filter(line -> line.contains("warning: the kernel `k` has too many loops"))
            .count(),
        run.err());
  }

  @Test
  void theVersionThatWasUsedLongestAgoIsDropped() throws IOException {
    try (Context context =
        Embedded.builder("cpu")
            .allowIO(IOAccess.ALL)
            .option("heddle.Dump", folder.toString())
            .err(new ByteArrayOutputStream())
            .build()) {
      context.eval("heddle", "kernel k[i](rw a) { a[i] += D }; a = [0]; fn launch() { k(a) }");
      // The first version is used between all the others, of which there is one too many.
      for (int d = 1; d <= 16; d++) {
        context.eval("heddle", "const D = 0; launch(); launch()");
        context.eval("heddle", "const D = " + d + "; launch()");
      }
      context.eval("heddle", "const D = 0; launch()");
      assertEquals(17, Tools.files(folder, ".source.ir").size());
      assertEquals(137, context.eval("heddle", "const D = 1; launch(); a[0]").asInt());
      assertEquals(18, Tools.files(folder, ".source.ir").size());
    }
  }

  /** Prints how many kernels are mapped after it has compiled 60, with no collection. */
  static final class Mapper {
    static void main(String[] arguments) throws IOException {
      try (Embedded heddle = Embedded.on("cpu")) {
        heddle.eval("a = [0]; kernel k[i](rw a) { a[i] += D }");
        for (int round = 0; round < 2; round++) {
          for (int n = 1; n <= 60; n++) {
            if (arguments[0].equals("versions")) {
              heddle.eval("const D = " + n + "; k(a)");
            } else {
              heddle.eval(
                  (round == 0 ? "kernel k#[i](rw a) { a[i] += # }; k#(a)" : "k#(a)")
                      .replace("#", "" + n));
            }
          }
        }
        System.out.println(heddle.eval("a[0]"));
        // Only kernels are executable, not writable, and from no file.
        System.out.println(
            Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.strip().endsWith(" r-xp 00000000 00:00 0"))
                .count());
      }
    }
  }

  @ParameterizedTest
  @EnabledOnOs(OS.LINUX)
  @CsvSource({"versions, 4096", "kernels, 16"})
  void codeIsUnmappedWithoutTheGarbageCollector(String what, int limit) throws Exception {
    List<String> flags =
        List.of("-Xmn2g", "-XX:TieredStopAtLevel=1", "-Dheddle.mostMappedKernels=" + limit);
    List<String> lines = PlainJvm.run(flags, Mapper.class, what);
    assertEquals("3660", lines.getFirst());
    assertTrue(Integer.parseInt(lines.getLast()) <= 16, lines.toString());
  }
}
