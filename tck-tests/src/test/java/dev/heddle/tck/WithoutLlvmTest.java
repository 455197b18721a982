package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Machines on which LLVM's native library does not load. */
@EnabledOnOs(OS.LINUX)
class WithoutLlvmTest {
  private static final String LOOP =
      "kernel k[i](rw x) { for j in range(3) { x[i] += 1 } }; x = zeros(9); k(x); k(x); print(x[8])";

  /** Each comes to want LLVM in another way. */
  private static final List<String> PROGRAMS =
      List.of(
          LOOP,
          "kernel k[i](rw x) { x[i] += 1 }; x = zeros(9); for t in range(3000) { k(x) }; print(x[8]);"
              + LOOP,
          "x = zeros(700000); print(sum(x + 1), sum(x + 2))",
          "x = zeros(4000); for t in range(400) { x = x + 1 }; print(x[0]);" + LOOP,
          "print(sort(-arange(60000))[0], cumsum(arange(5000))[4999])",
          "fn f(v) { while v > 1 { v -= 1 }; return v }; print(map(f, arange(3)))",
          "kernel add(inc v, inc total) { v += 1; total[0] += 1 }; t = zeros(1); add(ones(99), whole(t)); print(t)");

  @TempDir private Path folder;

  @Test
  void aLibraryThatNeedsANewerSystem() throws IOException, InterruptedException {
    try (OtherMachine machine = machine("-cp", needingNewerLibstdcxx() + ":" + withoutNatives())) {
      assertEquals(
          new Run(0, "1.0\n", ""),
          machine.heddle("-e", "kernel k[i](rw x) { x[i] += 1 }; x = zeros(9); k(x); print(x[8])"),
          "a small launch does not try to load LLVM");
      String cause = "`GLIBCXX_99' not found";
      String cure = "glibc 2.34 and GLIBCXX 3.4.30";
      for (String program : PROGRAMS) {
        assertInterprets(machine.heddle("-e", program), program, cause, cure);
      }
      assertInterprets(machine.heddle("-g", "-e", LOOP), LOOP, cause, cure);
      assertUnavailable(machine, cause, cure);
    }
  }

  @Test
  void aMissingJar() throws IOException {
    try (OtherMachine machine = machine("-cp", withoutNatives())) {
      String cause = "for this platform is on neither the class path nor the module path";
      assertInterprets(machine.heddle("-e", LOOP), LOOP, cause, "org.bytedeco:llvm");
      assertUnavailable(machine, cause, "org.bytedeco:llvm");
    }
  }

  /** Not even root can make a folder inside a file. */
  @Test
  void noFolderToUnpackTo() throws IOException {
    Path file = Files.createFile(folder.resolve("file"));
    try (OtherMachine machine =
        machine("-Duser.home=" + file, "-Djava.io.tmpdir=" + blockedTemporaryFolder())) {
      assertInterprets(machine.heddle("-e", LOOP), LOOP, "could not be unpacked", "cachedir=DIR");
    }
  }

  private Path blockedTemporaryFolder() throws IOException {
    Files.createFile(folder.resolve(".javacpp-" + System.getProperty("user.name")));
    return folder;
  }

  private OtherMachine machine(String... options) throws IOException {
    return new OtherMachine(
        Map.of("LD_LIBRARY_PATH", "", "XDG_CACHE_HOME", folder.resolve("cache").toString()),
        options);
  }

  private static void assertInterprets(Run run, String program, String cause, String cure) {
    assertEquals(new Run(0, Run.heddle("--backend=cpu", "-e", program).out(), run.err()), run);
    assertTrue(
        run.err()
            .matches(
                "heddle: warning: kernels are interpreted, because .*\\Q%s\\E.*\n  hint: .*\\Q%s\\E.*\n"
                    .formatted(cause, cure)),
        program + "\n" + run.err());
  }

  private static void assertUnavailable(OtherMachine machine, String cause, String cure)
      throws IOException {
    Run named = machine.heddle("--backend=cpu", "-e", LOOP);
    assertEquals(new Run(1, "", named.err()), named);
    for (String text : List.of(named.err(), machine.heddle("devices").out())) {
      assertTrue(
          text.contains("not available") && text.contains(cause) && text.contains(cure), text);
    }
  }

  private String withoutNatives() throws IOException {
    List<String> kept = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (entry.endsWith("heddle-launcher.jar")) {
        // Its manifest would bring back every jar in the folder beside it.
        Path copy = folder.resolve("launcher.jar");
        kept.add(Files.copy(Path.of(entry), copy).toString());
      } else if (!entry.matches(".*/llvm-[^/]*-linux-[^/]*")) {
        kept.add(entry);
      }
    }
    return String.join(File.pathSeparator, kept);
  }

  /** A folder for the class path, whose libLLVM asks for a version that no system has. */
  private Path needingNewerLibstdcxx() throws IOException, InterruptedException {
    Path root = folder.resolve("natives");
    String platform = System.getProperty("os.arch").equals("aarch64") ? "arm64" : "x86_64";
    Path natives = Files.createDirectories(root.resolve("org/bytedeco/llvm/linux-" + platform));
    Path versions = Files.writeString(folder.resolve("versions"), "GLIBCXX_99 { global: f; };");
    Path future = folder.resolve("future.so");
    link(future, "void f(void) {}", "-Wl,-soname,libstdc++.so.6,--version-script=" + versions);
    link(natives.resolve("libLLVM.so"), "void f(void); void g(void) { f(); }", future.toString());
    return root;
  }

  private void link(Path library, String source, String option)
      throws IOException, InterruptedException {
    Path file = Files.writeString(folder.resolve("source.c"), source);
    Tools.run("cc", "-shared", "-fPIC", "-o", library.toString(), file.toString(), option);
  }
}
