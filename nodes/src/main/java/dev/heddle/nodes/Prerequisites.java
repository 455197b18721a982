package dev.heddle.nodes;

import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.nodes.runtime.Console;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicBoolean;
import org.graalvm.polyglot.Engine;
import org.jspecify.annotations.Nullable;

/**
 * What Heddle needs of the JDK and of GraalVM's jars. Like the classes that call it first, it is
 * compiled for Java 17, so that an old JDK gets this far: see {@code nodes/pom.xml}.
 */
public final class Prerequisites {
  private static final int JDK = 25;

  /** The releases of GraalVM that Heddle is tested with start so. */
  private static final String GRAALVM = "25.0.";

  private static final String ALIGN =
      "give every `org.graalvm` dependency of the application one version, best a " + GRAALVM + "x";

  private static final AtomicBoolean WARNED = new AtomicBoolean();

  private Prerequisites() {}

  /** Throws what the JVM would for the next class, but says what to do. */
  public static void requireJdk() {
    if (Runtime.version().feature() < JDK) {
      throw new UnsupportedClassVersionError(
          "Heddle needs JDK "
              + JDK
              + " or later, but this is JDK "
              + Runtime.version().feature()
              + ", in "
              + System.getProperty("java.home"));
    }
  }

  /** Truffle refuses this too, but from a static initializer, which hides the reason. */
  public static void requireMatchingJars() {
    String polyglot = version(Engine.class, "polyglot");
    String truffle = version(TruffleLanguage.class, "truffle");
    if (polyglot != null && truffle != null && !polyglot.equals(truffle)) {
      throw new IllegalStateException(
          "the application has org.graalvm.polyglot "
              + polyglot
              + ", but Truffle "
              + truffle
              + "; "
              + ALIGN);
    }
  }

  /** Warns once of another release, which mostly works. */
  static void checkTruffle(Console console) {
    String truffle = WARNED.getAndSet(true) ? null : version(TruffleLanguage.class, "truffle");
    if (truffle != null && !truffle.startsWith(GRAALVM)) {
      console.warn(null, "Heddle is not tested with this application's Truffle " + truffle, ALIGN);
    }
  }

  private static @Nullable String version(Class<?> member, String name) {
    try (InputStream text =
        member.getResourceAsStream("/META-INF/graalvm/org.graalvm." + name + "/version")) {
      return text == null ? null : new String(text.readAllBytes(), StandardCharsets.UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
