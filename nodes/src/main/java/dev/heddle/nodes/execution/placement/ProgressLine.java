package dev.heddle.nodes.execution.placement;

import dev.heddle.language.backend.Supervisor;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

/** One line on a terminal for a launch that takes long, drawn over itself and erased at the end. */
final class ProgressLine {
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final int BAR = 20;
  private static final String ERASE = "\r\033[K";

  private final PrintStream terminal;
  private String shown = "";

  /** The line of a series stays between its launches, which may be too short for it to be seen. */
  private boolean lingers;

  ProgressLine(OutputStream terminal) {
    this.terminal = new PrintStream(terminal, true, StandardCharsets.UTF_8);
  }

  void draw(Supervisor.Activity activity, Duration own) {
    Duration earlier = activity.earlier();
    Duration elapsed = earlier == null ? own : own.plus(earlier);
    if (elapsed.compareTo(PATIENCE) > 0) {
      lingers = earlier != null;
      // A line that wrapped could not be erased, so the terminal is told to cut it.
      show(
          "\033[?7l%s%s  %d s\033[?7h"
              .formatted(
                  activity.description(), bar(activity.fractionDone()), elapsed.toSeconds()));
    }
  }

  private static String bar(double done) {
    int filled = (int) (done * BAR);
    return Double.isNaN(done)
        ? ""
        : "  [" + "#".repeat(filled) + ".".repeat(BAR - filled) + "] " + (int) (done * 100) + "%";
  }

  void endActivity() {
    if (!lingers) {
      erase();
    }
  }

  void erase() {
    show("");
  }

  private void show(String line) {
    if (!line.equals(shown)) {
      shown = line;
      terminal.print(ERASE + line);
    }
  }
}
