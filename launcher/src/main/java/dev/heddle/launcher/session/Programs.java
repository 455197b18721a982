package dev.heddle.launcher.session;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.graalvm.polyglot.Source;
import org.jspecify.annotations.Nullable;

/** Reads programs from files. */
public final class Programs {
  private Programs() {}

  /** Reports give the file the name that the user did. */
  public static Source read(String name) {
    String text = text(name);
    try {
      return Source.newBuilder(LanguageServices.ID, Path.of(name).toFile())
          .content(text)
          .name(name)
          .cached(false)
          .build();
    } catch (IOException e) {
      throw unreadable(name, e.getMessage());
    }
  }

  public static String text(String name) {
    try {
      Path file = Path.of(name);
      if (!Files.exists(file) || Files.isDirectory(file)) {
        throw unreadable(name, Files.exists(file) ? "it is a folder" : "there is no such file");
      }
      return Files.readString(file);
    } catch (CharacterCodingException e) {
      throw unreadable(name, "it is not UTF-8 text");
    } catch (IOException | InvalidPathException e) {
      throw unreadable(
          name, e instanceof AccessDeniedException ? "permission denied" : e.getMessage());
    }
  }

  /** Does for a path typed in the REPL what the shell does on the command line. */
  static String withHome(String path) {
    return path.startsWith("~/") ? System.getProperty("user.home") + path.substring(1) : path;
  }

  private static UsageException unreadable(String name, @Nullable String cause) {
    return new UsageException("cannot read " + name + ": " + cause);
  }
}
