package dev.heddle.nodes.execution.placement;

import com.oracle.truffle.api.TruffleFile;
import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.runtime.HeddleOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Makes the folder that {@code --perf} names. */
final class PerfFolder {
  private PerfFolder() {}

  /** Null without that option. */
  static @Nullable Path open(TruffleLanguage.Env env) {
    String chosen = env.getOptions().get(HeddleOptions.PERF);
    if (chosen.isEmpty()) {
      return null;
    }
    if (!System.getProperty("os.name").equals("Linux")) {
      throw HeddleError.rule("`--perf` needs Linux");
    }
    try {
      // Through the context's file system, so that its permissions hold.
      TruffleFile file = env.getPublicTruffleFile(chosen);
      file.createDirectories();
      Path folder = Path.of(file.getAbsoluteFile().getPath());
      // The backend writes to the machine's own files, so the context's must be those.
      TruffleFile probe = env.createTempFile(file, "probe", ".tmp");
      boolean isReal = Files.exists(folder.resolve(probe.getName()));
      probe.delete();
      if (isReal) {
        return folder;
      }
    } catch (IOException | InvalidPathException | UnsupportedOperationException e) {
      throw refusal(chosen, "it is not a folder that can be written");
    } catch (SecurityException e) {
      throw refusal(chosen, "this context may not write there");
    }
    throw refusal(chosen, "this context has a file system of its own");
  }

  private static HeddleError refusal(String folder, String reason) {
    return HeddleError.value("cannot write perf's files to \"" + folder + "\": " + reason);
  }
}
