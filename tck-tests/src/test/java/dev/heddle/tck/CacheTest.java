package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The disk cache, across processes, and {@code auto} as {@code --profile} shows it. */
class CacheTest {
  private static final String PROGRAM =
      "kernel k[i](write a) { a[i] = i * 3 }; a = zeros(3, i64); k(a); print(a)";
  private static final Run RIGHT = new Run(0, "[0, 3, 6]\n", "");

  @TempDir private Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"cpu", "cuda"})
  void anEntryIsReusedUnlessItIsDamaged(String backend) throws Exception {
    if (backend.equals("cuda")) {
      Gpu.require();
    }
    assertEquals(RIGHT, run(backend));
    Path entry = entries().getFirst();
    byte[] whole = Files.readAllBytes(entry);
    Object identity = identity(entry);
    assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(entry)));
    assertEquals(RIGHT, run(backend));
    assertEquals(identity, identity(entry));
    byte[] damaged = whole.clone();
    damaged[whole.length / 2] ^= 1;
    Files.write(entry, damaged);
    assertEquals(RIGHT, run(backend));
    assertEquals(List.of(entry), entries());
    assertArrayEquals(whole, Files.readAllBytes(entry));
  }

  @Test
  void theOldestEntriesMakeWay() throws IOException {
    Path kernels =
        Files.createDirectory(
            folder.resolve("kernels"),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    for (int shard = 0; shard < 16; shard++) {
      Path old = Files.createDirectory(kernels.resolve(Integer.toHexString(shard))).resolve("old");
      try (RandomAccessFile file = new RandomAccessFile(old.toFile(), "rw")) {
        file.setLength(16L << 20);
      }
      Files.setLastModifiedTime(old, FileTime.fromMillis(0));
    }
    assertEquals(
        RIGHT,
        Run.heddle("--backend=cpu", "--cache=" + folder, "-e", PROGRAM.replace("i * 3", "3 * i")));
    assertEquals(15, entries().stream().filter(entry -> entry.endsWith("old")).count());
    assertEquals(16, entries().size());
  }

  @Test
  void aFolderThatOthersCanWriteIsNotUsed() throws IOException {
    Files.setPosixFilePermissions(
        Files.createDirectory(folder.resolve("kernels")),
        PosixFilePermissions.fromString("rwxrwxrwx"));
    Run run = Run.heddle("--backend=cpu", "--cache=" + folder, "-e", PROGRAM);
    assertEquals(RIGHT.out(), run.out());
    assertTrue(run.err().contains("not private to this user"), run.err());
    assertEquals(List.of(), entries());
  }

  @Test
  void autoInterpretsSmallLaunchesAndCompilesLargeOnes() {
    Run run =
        Run.heddle(
            "--profile",
            "--cache=off",
            "-e",
            "kernel k[i](rw a) { a[i] += i }; a = zeros(100000); k[3](a); k(a); k[3](a); print(a[2])");
    assertEquals("6.0\n", run.out());
    assertTrue(
        run.err().matches("kernel +backend +launches .*\nk +cpu +2 .*\nk +interp +1 .*\n\n(?s).*"),
        run.err());
  }

  private Run run(String backend) throws IOException, InterruptedException {
    return Run.process(
        new ProcessBuilder(
            Run.ROOT.resolve("heddle").toString(),
            "--backend",
            backend,
            "--cache=" + folder,
            "-e",
            PROGRAM));
  }

  private static Object identity(Path file) throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
  }

  private List<Path> entries() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(Files::isRegularFile).toList();
    }
  }
}
