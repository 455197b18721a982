package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.io.FileSystem;
import org.graalvm.polyglot.io.IOAccess;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The permissions for files that options and imports reach. {@link ContextTest} has native access,
 * {@link JavaCallsTest} host access, and {@link FileAccessTest} {@code load} and {@code save}.
 */
class PermissionsTest {
  private static final IOAccess READ_ONLY =
      IOAccess.newBuilder()
          .fileSystem(FileSystem.newReadOnlyFileSystem(FileSystem.newDefaultFileSystem()))
          .build();

  @TempDir private Path folder;

  /** Each {@code number} gives other code, which no other context can have loaded. */
  private static void launch(Context.Builder builder, int number) {
    try (Embedded heddle = new Embedded(builder.err(new ByteArrayOutputStream()).build())) {
      assertEquals(
          number,
          heddle
              .eval(
                  "kernel permitted[i](write a) { a[i] = "
                      + number
                      + " }; a = [0]; permitted(a); a[0]")
              .asInt());
    }
  }

  private long files() throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile).count();
    }
  }

  private Context.Builder caching(IOAccess access) {
    return Embedded.builder("cpu").allowIO(access).option("heddle.Cache", folder.toString());
  }

  @Test
  void theDiskCacheNeedsIoAccessThatCanWrite() throws IOException {
    launch(caching(IOAccess.NONE), 1);
    assertFalse(Files.exists(folder.resolve("kernels")));
    launch(caching(IOAccess.ALL), 2);
    assertEquals(1, files());
    launch(caching(IOAccess.NONE), 3);
    launch(caching(READ_ONLY), 4);
    assertEquals(1, files());
  }

  @Test
  void aFileSystemOfTheApplicationsOwnKeepsTheCacheOffTheDisk(@TempDir Path elsewhere)
      throws IOException {
    launch(caching(IOAccess.ALL), 5);
    try (java.nio.file.FileSystem zip =
        FileSystems.newFileSystem(
            elsewhere.resolve("own.zip"),
            Map.of("create", "true", "enablePosixFileAttributes", "true"))) {
      launch(caching(IOAccess.newBuilder().fileSystem(FileSystem.newFileSystem(zip)).build()), 6);
    }
    assertEquals(1, files());
  }

  @Test
  void anImportNeedsIoAccess() throws IOException {
    String code = "import \"" + Files.writeString(folder.resolve("lib.hed"), "x = 7") + "\"; x";
    try (FileContext denied = new FileContext(folder, IOAccess.NONE);
        FileContext reader = new FileContext(folder, READ_ONLY)) {
      denied.assertRefused(code, "this context may not read files");
      // The prelude is imported too, but from the jar.
      assertEquals(1, denied.eval("exp(f32(0))").asInt());
      assertEquals(7, reader.eval(code).asInt());
    }
  }

  @Test
  void dumpsAndCoverageNeedIoAccess() throws IOException {
    for (String option : List.of("heddle.Dump", "heddle.Coverage")) {
      for (IOAccess access : List.of(IOAccess.NONE, READ_ONLY)) {
        Context.Builder builder =
            Embedded.builder("cpu")
                .allowIO(access)
                .option(option, folder.resolve("out").toString());
        Embedded.fails("this context may not write files", () -> launch(builder, 7));
      }
    }
    assertEquals(0, files());
  }

  @Test
  void heddlesOwnThreadsNeedNoPermission() {
    for (String backend : Run.BACKENDS) {
      try (Embedded heddle =
          new Embedded(Embedded.builder(backend).allowCreateThread(false).build())) {
        assertEquals(
            "[4, 4, 4, 4, 4, 4, 4, 4]",
            heddle
                .eval(
                    "@group(4) kernel k[i](write a) { a[i] = group_sum(1) }; a = zeros(8, i64); k(a); a")
                .toString());
      }
    }
  }
}
