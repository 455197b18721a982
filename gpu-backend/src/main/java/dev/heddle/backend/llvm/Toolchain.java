package dev.heddle.backend.llvm;

import dev.heddle.backend.jars.JarVersions;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;

/**
 * Identifies all that turns a module into code: LLVM, and the classes here that hold its flags and
 * passes, or that change what it gives. A version number would miss a Heddle that is rebuilt.
 */
final class Toolchain {
  private static final List<Class<?>> CLASSES =
      List.of(Compilation.class, Diagnostics.class, ObjectCode.class, PtxGuards.class);

  static final String IDENTITY = JarVersions.of(LLVMModuleRef.class) + " " + checksums();

  private Toolchain() {}

  private static List<Long> checksums() {
    return CLASSES.stream()
        .flatMap(outer -> Stream.of(outer.getNestMembers()))
        .map(Toolchain::checksum)
        .toList();
  }

  private static long checksum(Class<?> type) {
    try (InputStream in =
        type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
      CRC32C checksum = new CRC32C();
      checksum.update(Objects.requireNonNull(in, type.getName()).readAllBytes());
      return checksum.getValue();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
