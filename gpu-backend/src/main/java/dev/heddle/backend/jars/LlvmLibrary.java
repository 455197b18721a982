package dev.heddle.backend.jars;

import dev.heddle.language.backend.Obstacle;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.bytedeco.javacpp.ClassProperties;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.llvm.global.LLVM;
import org.jspecify.annotations.Nullable;

/** Loads LLVM's native library once for the process, or finds out why it cannot be loaded. */
public final class LlvmLibrary {
  private static final String OTHER_FOLDER =
      "the JVM option `-Dorg.bytedeco.javacpp.cachedir=DIR` names another folder for it";

  /**
   * On a thread of its own, since an interrupt would fail the unpacking for every later context.
   */
  private static final class Loading {
    static final CompletableFuture<Optional<Obstacle>> DONE =
        CompletableFuture.supplyAsync(
            LlvmLibrary::load, task -> Thread.ofPlatform().name("heddle-loader").start(task));
  }

  private LlvmLibrary() {}

  /** Waits for the library. Null once it is loaded. */
  public static @Nullable Obstacle obstacle() {
    return Loading.DONE.join().orElse(null);
  }

  private static Optional<Obstacle> load() {
    try {
      NativeLibraries.reveal(LLVM.class, "LLVM|LTO|Remarks|jniLLVM");
      try {
        LLVM.LLVMIsMultithreaded();
        return Optional.empty();
      } catch (LinkageError e) {
        return Optional.of(explain(e));
      }
    } catch (IOException e) {
      return Optional.of(
          new Obstacle(
              "LLVM's native library could not be unpacked (" + e.getMessage() + ")",
              "it needs 200 MB in a folder that can be written; " + OTHER_FOLDER));
    } catch (NoClassDefFoundError e) {
      return Optional.of(missing());
    }
  }

  /**
   * JavaCPP reports only the last library that failed, for want of the others. So the first is
   * loaded again here, for the system's own reason.
   */
  private static Obstacle explain(LinkageError reported) throws IOException {
    Class<?> preset = org.bytedeco.llvm.presets.LLVM.class;
    ClassProperties properties = Loader.loadProperties(preset, Loader.loadProperties(), true);
    URL[] copies = Loader.findLibrary(LLVM.class, properties, "LLVM", true);
    if (copies.length == 0) {
      return missing();
    }
    // The jar's copy comes after any on the library path.
    URL copy = copies[copies.length - 1];
    Throwable reason = reported.getCause() == null ? reported : reported.getCause();
    try {
      System.load(file(copy).getPath());
    } catch (UnsatisfiedLinkError e) {
      reason = e;
    }
    return new Obstacle(
        "LLVM's native library did not load (" + reason.getMessage() + ")",
        "it needs glibc 2.34 and GLIBCXX 3.4.30 (the libstdc++ of GCC 12) or later, and a folder"
            + " that is not mounted `noexec`; "
            + OTHER_FOLDER);
  }

  private static File file(URL library) throws IOException {
    // One on the library path is loaded where it lies.
    File file =
        library.getProtocol().equals("file")
            ? new File(URI.create(library.toString()))
            : Loader.cacheResource(library);
    if (file == null) {
      throw new IOException("no copy of " + library + " was made");
    }
    return file;
  }

  private static Obstacle missing() {
    return new Obstacle(
        "LLVM's native library for this platform is on neither the class path nor the module path",
        "build the application on the platform that runs it, which adds the jars of"
            + " `org.bytedeco:llvm` and `org.bytedeco:javacpp` for that platform");
  }
}
