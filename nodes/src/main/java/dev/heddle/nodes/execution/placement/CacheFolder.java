package dev.heddle.nodes.execution.placement;

import com.oracle.truffle.api.TruffleFile;
import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.nodes.runtime.Console;
import dev.heddle.nodes.runtime.HeddleOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the folder of the disk cache. Its files are run as code, so only their user may write. */
final class CacheFolder {
  private static final Set<PosixFilePermission> PRIVATE =
      PosixFilePermissions.fromString("rwx------");

  private CacheFolder() {}

  /** Null if there is to be no cache. One that cannot be used costs a warning. */
  static @Nullable Path open(TruffleLanguage.Env env, Console console) {
    String chosen = env.getOptions().get(HeddleOptions.CACHE);
    if (chosen.equals("off") || !env.isFileIOAllowed()) {
      return null;
    }
    String parent = chosen.isEmpty() ? usersCache() + "/heddle" : chosen;
    try {
      // Through the context's file system, so that its permissions hold.
      TruffleFile file = env.getPublicTruffleFile(parent).resolve("kernels");
      file.createDirectories(PosixFilePermissions.asFileAttribute(PRIVATE));
      Path folder = Path.of(file.getAbsoluteFile().getPath());
      // The backends write to the machine's own files, so the context's must be those.
      TruffleFile probe = env.createTempFile(file, "owner", ".tmp");
      boolean isOwn;
      try {
        isOwn = Files.getOwner(folder.resolve(probe.getName())).equals(Files.getOwner(folder));
      } finally {
        probe.delete();
      }
      if (isOwn && Files.getPosixFilePermissions(folder).equals(PRIVATE)) {
        return folder;
      }
      warn(console, parent, "its folder `kernels` is not private to this user");
    } catch (IOException
        | InvalidPathException
        | UnsupportedOperationException
        | SecurityException e) {
      warn(console, parent, "it cannot be written");
    }
    return null;
  }

  private static String usersCache() {
    String set = System.getenv("XDG_CACHE_HOME");
    return set == null || set.isEmpty() ? System.getProperty("user.home") + "/.cache" : set;
  }

  private static void warn(Console console, String folder, String reason) {
    console.warn(
        null,
        "compiled kernels are not kept in \"" + folder + "\", because " + reason,
        "choose another folder with `--cache=DIR`, or `--cache=off`");
  }
}
