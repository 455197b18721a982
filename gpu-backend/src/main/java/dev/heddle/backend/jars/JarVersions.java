package dev.heddle.backend.jars;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;

/** The versions that jars state in their manifests. */
public final class JarVersions {
  private JarVersions() {}

  /** Null for a class that is not in a jar. */
  public static @Nullable String of(Class<?> member) {
    if (!member.getModule().isNamed()) {
      return member.getPackage().getImplementationVersion();
    }
    // The packages of a named module have no version.
    try (InputStream in = member.getModule().getResourceAsStream(JarFile.MANIFEST_NAME)) {
      return in == null
          ? null
          : new Manifest(in).getMainAttributes().getValue(Attributes.Name.IMPLEMENTATION_VERSION);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
