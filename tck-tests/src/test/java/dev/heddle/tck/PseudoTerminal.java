package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A shell command on a real pseudo-terminal, which {@code script} provides. */
final class PseudoTerminal implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Process process;
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();
  private int seen;

  /** {@code $HEDDLE} is the launcher, and {@code folder} holds the history. */
  PseudoTerminal(Path folder, String command) throws IOException {
    Tools.require("script");
    // A test run in the background inherits an ignored SIGINT.
    ProcessBuilder builder =
        new ProcessBuilder(
            "script",
            "-qefc",
            "stty rows 30 cols 200; exec env --default-signal=INT " + command,
            "/dev/null");
    builder.environment().remove("NO_COLOR");
    builder
        .environment()
        .putAll(
            Map.of(
                "HEDDLE",
                Run.ROOT.resolve("heddle").toString(),
                "SHELL",
                "/bin/sh",
                "TERM",
                "xterm-256color",
                "XDG_STATE_HOME",
                folder.toString()));
    process = builder.directory(folder.toFile()).redirectErrorStream(true).start();
  }

  PseudoTerminal type(String keys) throws IOException {
    process.getOutputStream().write(keys.getBytes(StandardCharsets.UTF_8));
    process.getOutputStream().flush();
    return this;
  }

  /**
   * Waits for a match after the one before, and gives all the output from that one to this one's
   * end.
   */
  String await(String regex) throws IOException, InterruptedException {
    long start = System.nanoTime();
    while (true) {
      boolean goesOn = process.isAlive() && System.nanoTime() - start < PATIENCE.toNanos();
      output.write(process.getInputStream().readNBytes(process.getInputStream().available()));
      String fresh = output.toString(StandardCharsets.UTF_8).substring(seen);
      Matcher match = Pattern.compile(regex).matcher(fresh);
      if (match.find()) {
        seen += match.end();
        return fresh.substring(0, match.end());
      }
      assertTrue(goesOn, "no " + regex + " in:\n" + fresh.replace("\033", "ESC"));
      Thread.sleep(10);
    }
  }

  int status() throws InterruptedException {
    assertTrue(process.waitFor(PATIENCE), "it has not ended");
    return process.exitValue();
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
  }
}
