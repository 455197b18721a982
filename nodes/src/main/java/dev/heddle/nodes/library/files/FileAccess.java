package dev.heddle.nodes.library.files;

import com.oracle.truffle.api.TruffleFile;
import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.runtime.Launches;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.ValueKinds;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** Opens a program's files through the context's file system, and words what goes wrong. */
record FileAccess(TruffleLanguage.Env env, Launches launches) {
  /** Gives a file's value. */
  interface Reader {
    Object read(TruffleFile file) throws IOException;
  }

  /** Checks what is to be saved, and gives what writes it. */
  interface Writer {
    AtomicFileWrite.Contents prepare() throws IOException;
  }

  static String text(Arguments<Object> arguments, int index) {
    if (arguments.get(index) instanceof String text) {
      return text;
    }
    throw arguments.misfit(index, "a string", ValueKinds.of(arguments.get(index)));
  }

  Object read(String path, Reader reader) {
    launches.finish();
    try {
      return reader.read(env.getPublicTruffleFile(path));
    } catch (SecurityException e) {
      throw failure("load", path, new FileRefusal("this context may not read files"));
    } catch (IOException | InvalidPathException e) {
      throw failure("load", path, e);
    } catch (HeddleError e) {
      throw failure("load", path, new FileRefusal(e.sentence(), e.hint()));
    }
  }

  Object write(String path, Writer writer) {
    // Nothing may be written of what follows a launch that fails.
    launches.finish();
    try {
      AtomicFileWrite.Contents contents = writer.prepare();
      AtomicFileWrite.write(env.getPublicTruffleFile(path), contents);
      return None.VALUE;
    } catch (SecurityException e) {
      throw failure("save", path, new FileRefusal("this context may not write files"));
    } catch (IOException | InvalidPathException e) {
      throw failure("save", path, e);
    }
  }

  /** Some formats are read twice, which a pipe would not allow. */
  static void requireRegular(TruffleFile file) throws IOException {
    if (!file.getAttribute(TruffleFile.IS_REGULAR_FILE)) {
      throw new FileRefusal(file.isDirectory() ? "it is a folder" : "it is not a regular file");
    }
  }

  private static HeddleError failure(String verb, String path, Exception cause) {
    String reason =
        switch (cause) {
          case NoSuchFileException _ -> "there is no such file";
          case AccessDeniedException _ -> "permission denied";
          case FileSystemException e -> Objects.requireNonNullElse(e.getReason(), e.toString());
          case InvalidPathException e -> e.getReason();
          default -> cause.getMessage();
        };
    return HeddleError.value("cannot " + verb + " \"" + path + "\": " + reason)
        .withHint(cause instanceof FileRefusal refusal ? refusal.hint() : null);
  }
}
