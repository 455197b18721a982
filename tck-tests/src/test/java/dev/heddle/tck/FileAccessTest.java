package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.graalvm.polyglot.io.FileSystem;
import org.graalvm.polyglot.io.IOAccess;
import org.junit.jupiter.api.Test;

/** What {@code load} and {@code save} do alike for every format. */
class FileAccessTest extends InFolder {
  private static final List<String> FORMATS = List.of("npy", "csv", "png");

  @Test
  void aContextWithoutIoAccessIsDenied() throws IOException {
    heddle.eval("save(\"a.npy\", [1])");
    try (FileContext denied = new FileContext(folder, IOAccess.NONE)) {
      denied.assertRefused("load(\"" + folder + "/a.npy\")", "this context may not read files");
      denied.assertRefused(
          "save(\"" + folder + "/b.npy\", [1])", "this context may not write files");
    }
    FileSystem readOnly = FileSystem.newReadOnlyFileSystem(FileSystem.newDefaultFileSystem());
    try (FileContext reader =
        new FileContext(folder, IOAccess.newBuilder().fileSystem(readOnly).build())) {
      assertEquals("[1]", reader.show("load(\"a.npy\")"));
      reader.assertRefused("save(\"b.npy\", [2])", "this context may not write files");
    }
    assertEquals(List.of(folder.resolve("a.npy")), Tools.files(folder, ""));
  }

  @Test
  void theProgramInTheManualRuns() throws IOException {
    String page = Files.readString(Run.ROOT.resolve("docs/files.md"));
    String code =
        page.split("```(heddle)?", 3)[1]
            .replace("save(\"", "save(\"" + folder + "/")
            .replace("load(\"", "load(\"" + folder + "/");
    Program program = new Program(Files.writeString(folder.resolve("files.hed"), code));
    program.check(program.run("--backend=interp"));
  }

  @Test
  void aWrongPathSaysWhatIsWrong() throws IOException {
    Files.createDirectory(folder.resolve("folder.csv"));
    heddle.assertRefused("load(\"a.npy\")", "cannot load \"a.npy\": there is no such file");
    heddle.assertRefused("load(\"folder.csv\")", "it is a folder");
    heddle.assertRefused("save(\"folder.csv\", [1])", "it is a folder");
    heddle.assertRefused("save(\"no/a.csv\", [1])", "its folder does not exist");
    heddle.assertRefused("save(\"a.gif\", [1])", "must end in .npy, .npz,");
    heddle.assertRefused("load(\"a\\u{0}.npy\")", "Nul character");
    heddle.assertRefused("save([1], \"a.npy\")", "`path` of `save` must be a string");
    heddle.assertRefused("save(\"a.npy\", 1)", "`a` of `save` must be an array");
  }

  @Test
  void aFailedSaveLeavesTheOldFileWhole() throws IOException {
    try (FileContext full =
        new FileContext(folder, IOAccess.newBuilder().fileSystem(smallDisk()).build())) {
      for (String format : FORMATS) {
        Path old = Files.writeString(folder.resolve("a." + format), "old");
        full.assertRefused(
            "save(\"a." + format + "\", reshape(u8(arange(4096) ** 3 >> 5), (64, 64)))",
            "the disk is full");
        assertEquals("old", Files.readString(old));
      }
    }
    assertEquals(FORMATS.size(), Tools.files(folder, "").size());
  }

  @Test
  void savingKeepsLinksAndPermissions() throws IOException {
    Path file = Files.writeString(folder.resolve("private.csv"), "old");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    Path link = Files.createSymbolicLink(folder.resolve("link.csv"), file);
    heddle.eval("save(\"link.csv\", [1])");
    assertTrue(Files.isSymbolicLink(link));
    assertEquals("1\n", Files.readString(file));
    assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
  }

  @Test
  void arraysOnAGpuAreSavedAndLoaded() {
    Gpu.require();
    for (String format : FORMATS) {
      String program =
          """
          kernel bump[r, c](rw a) { a[r, c] += a.dtype(3 * r + c) }
          a = zeros((2, 3), u8)
          bump(a)
          save("%s", a.T)
          b = load("%<s")
          bump(b)
          print(i64(b))
          """
              .formatted(folder.resolve("a." + format));
      assertEquals(
          new Run(0, "[[0, 4], [4, 8], [8, 12]]\n", ""),
          Run.heddle("--backend=cuda", "-e", program));
    }
  }

  @Test
  void nothingIsSavedAfterALaunchThatFailsLate() {
    Gpu.require();
    Path file = folder.resolve("a.npy");
    String program =
        "kernel k[i](write a) { a[i + 1] = 1 }\nb = [1]\nk(zeros(4))\nsave(\"" + file + "\", b)";
    assertEquals(1, Run.heddle("--backend=cuda", "-e", program).status());
    assertFalse(Files.exists(file));
  }

  /** The real file system, whose files refuse to grow past 1,000 bytes. */
  private static FileSystem smallDisk() {
    return watched(
        FileSystem.class,
        FileSystem.newDefaultFileSystem(),
        result -> {
          if (!(result instanceof SeekableByteChannel channel)) {
            return result;
          }
          return watched(
              SeekableByteChannel.class,
              channel,
              written -> {
                if (channel.isOpen() && channel.size() > 1000) {
                  throw new IOException("the disk is full");
                }
                return written;
              });
        });
  }

  /** Sees the result of each call. */
  private interface Watcher {
    Object after(Object result) throws IOException;
  }

  private static <T> T watched(Class<T> type, T real, Watcher watcher) {
    return type.cast(
        Proxy.newProxyInstance(
            FileAccessTest.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              try {
                return watcher.after(method.invoke(real, arguments));
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }
}
