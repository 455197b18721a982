package dev.heddle.launcher;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.UnknownHostException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The address at which {@code --inspect} or {@code --dap} waits for a debugger. */
final class DebuggerAddress {
  private static final Pattern ADDRESS = Pattern.compile("(?:([^:]*):)?([0-9]{1,5})");
  private static final int FIRST_PORT = 1024;
  private static final int LAST_PORT = 65_535;

  private DebuggerAddress() {}

  /**
   * The context option for {@code [HOST:]PORT}. On a port that is taken, GraalVM's inspector hangs
   * and its DAP server lets the program run, so the port is tried here first.
   *
   * @throws IllegalArgumentException if nothing can listen there
   */
  static String checked(String flag, String address) {
    Matcher parts = ADDRESS.matcher(address);
    int port = parts.matches() ? Integer.parseInt(parts.group(2)) : -1;
    if (port != 0 && (port < FIRST_PORT || port > LAST_PORT)) {
      throw new IllegalArgumentException(
          "%s takes PORT or HOST:PORT, with a port of %d to %d (0 for any), not '%s'"
              .formatted(flag, FIRST_PORT, LAST_PORT, address));
    }
    String host = Objects.requireNonNullElse(parts.group(1), "");
    try (ServerSocket trial =
        new ServerSocket(
            port,
            1,
            host.isEmpty() ? InetAddress.getLoopbackAddress() : InetAddress.getByName(host))) {
      if (flag.equals("--inspect") && !trial.getInetAddress().isLoopbackAddress()) {
        requireTlsChoice(address);
      }
    } catch (IOException e) {
      String cause = e instanceof UnknownHostException ? "there is no such host" : e.getMessage();
      throw new IllegalArgumentException(flag + " cannot listen on " + address + ": " + cause, e);
    }
    return host + ":" + port;
  }

  private static void requireTlsChoice(String address) {
    if (Stream.of("javax.net.ssl.keyStore", "polyglot.inspect.KeyStore", "polyglot.inspect.Secure")
        .allMatch(property -> System.getProperty(property) == null)) {
      throw new IllegalArgumentException(
          "--inspect on "
              + address
              + " can be reached from other machines, and needs TLS: put"
              + " -Djavax.net.ssl.keyStore=FILE in HEDDLE_JAVA_OPTS, or"
              + " -Dpolyglot.inspect.Secure=false to do without");
    }
  }
}
