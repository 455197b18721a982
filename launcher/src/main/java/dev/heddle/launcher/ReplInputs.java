package dev.heddle.launcher;

import dev.heddle.launcher.session.ReplView.Screen;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Where a REPL session's inputs come from. */
interface ReplInputs extends AutoCloseable {

  /** One command, or whole statements; null at the end. */
  @Nullable String next() throws IOException;

  Screen screen();

  @Override
  default void close() throws IOException {}
}
