package dev.heddle.launcher;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Where a REPL session's inputs come from. */
interface ReplInputs extends AutoCloseable {
  /** What a plot may use. */
  record Screen(int columns, int rows, boolean hasColour) {
    static final Screen USUAL = new Screen(80, 24, false);
  }

  /** One command, or whole statements; null at the end. */
  @Nullable String next() throws IOException;

  Screen screen();

  @Override
  default void close() throws IOException {}
}
