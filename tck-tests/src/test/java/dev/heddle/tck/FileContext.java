package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.io.IOAccess;

/** A context that works in one folder, for tests that load many files. */
final class FileContext implements AutoCloseable {
  private final ByteArrayOutputStream warnings = new ByteArrayOutputStream();
  private final Context context;

  FileContext(Path folder) {
    this(folder, IOAccess.ALL);
  }

  FileContext(Path folder, IOAccess access) {
    Context.Builder builder =
        Context.newBuilder("heddle")
            .allowIO(access)
            .option("heddle.Backend", "interp")
            .err(warnings);
    context = (access == IOAccess.NONE ? builder : builder.currentWorkingDirectory(folder)).build();
  }

  Value eval(String code) {
    return context.eval("heddle", code);
  }

  /** An expression as it prints. */
  String show(String expression) {
    return eval("str(" + expression + ")").asString();
  }

  /** The elements of an array of integers, in row-major order. */
  int[] integers(String expression) {
    return eval("reshape(" + expression + ", -1)").as(int[].class);
  }

  void assertRefused(String code, String words) {
    PolyglotException error = assertThrows(PolyglotException.class, () -> eval(code), words);
    assertFalse(error.isInternalError(), error.toString());
    assertTrue(error.getMessage().contains(words), error.getMessage());
  }

  /** Whether a file loads. If not, that must be an error of the program, which names the file. */
  boolean loads(String name) {
    try {
      return eval("load(\"" + name + "\")") != null;
    } catch (PolyglotException e) {
      if (e.isInternalError() || !e.getMessage().contains("cannot load \"" + name + "\": ")) {
        throw e;
      }
      return false;
    }
  }

  String warnings() {
    return warnings.toString(StandardCharsets.UTF_8);
  }

  @Override
  public void close() {
    context.close();
  }
}
