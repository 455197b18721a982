package dev.heddle.launcher.session;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;
import org.graalvm.polyglot.Source;

/** Numbers a session's inputs. gdb can list only files, so for it each is also written to one. */
final class Transcript implements AutoCloseable {
  private final boolean onDisk;
  private final Deque<File> written = new ArrayDeque<>();
  private int count;

  Transcript(boolean onDisk) {
    this.onDisk = onDisk;
  }

  void numberNext(int number) {
    count = number - 1;
  }

  Source add(String code) {
    String name = "input" + ++count;
    // An import would be looked for beside the file.
    if (!onDisk || code.lines().anyMatch(line -> line.matches("(.*;)?\\s*import\\s*\".*"))) {
      return Source.newBuilder(LanguageServices.ID, code, name).cached(false).buildLiteral();
    }
    try {
      if (written.isEmpty()) {
        written.push(Files.createTempDirectory("heddle-repl").toFile());
      }
      File file = new File(written.getLast(), name);
      written.push(Files.writeString(file.toPath(), code).toFile());
      return Source.newBuilder(LanguageServices.ID, file).content(code).cached(false).build();
    } catch (IOException e) {
      throw new UsageException("cannot write the input where gdb would read it: " + e.getMessage());
    }
  }

  /** The folder goes last. */
  @Override
  public void close() {
    written.forEach(File::delete);
  }
}
