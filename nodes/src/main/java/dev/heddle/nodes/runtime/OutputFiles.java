package dev.heddle.nodes.runtime;

import com.oracle.truffle.api.TruffleFile;
import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.language.diagnostic.HeddleError;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.InvalidPathException;
import java.nio.file.OpenOption;
import java.util.Objects;

/** Writes the files that options ask for. */
public final class OutputFiles {
  private OutputFiles() {}

  /** Makes the folders on the way. {@code what} names the contents in an error. */
  public static void write(
      TruffleLanguage.Env env, String what, String path, byte[] bytes, OpenOption... options) {
    try {
      TruffleFile file = env.getPublicTruffleFile(path);
      TruffleFile folder = file.getParent();
      if (folder != null && !folder.isDirectory()) {
        folder.createDirectories();
      }
      try (OutputStream out = file.newOutputStream(options)) {
        out.write(bytes);
      }
    } catch (SecurityException e) {
      throw HeddleError.rule("cannot write " + what + ": this context may not write files");
    } catch (IOException | InvalidPathException e) {
      String cause =
          switch (e) {
            case AccessDeniedException _ -> "permission denied";
            case FileSystemException f ->
                Objects.requireNonNullElse(f.getReason(), "its folder cannot be made");
            default -> e.getMessage();
          };
      throw HeddleError.rule("cannot write " + what + " to \"" + path + "\": " + cause);
    }
  }
}
