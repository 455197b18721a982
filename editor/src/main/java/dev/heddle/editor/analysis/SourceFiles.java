package dev.heddle.editor.analysis;

import dev.heddle.language.syntax.Parser;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Finds and reads programs on disk. */
public final class SourceFiles {
  /** An editor's workspace may be a whole home folder. */
  private static final int MAX_ENTRIES = 200_000;

  private SourceFiles() {}

  /** The exception's message is the cause alone, in words. */
  public static String read(Path file) throws IOException {
    try {
      // A pipe or a device might never end.
      if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
        throw new IOException(
            Files.isDirectory(file) ? "it is a folder" : "it is not a plain file");
      }
      try (InputStream in = Files.newInputStream(file)) {
        return read(in);
      }
    } catch (NoSuchFileException e) {
      throw new IOException("there is no file " + file, e);
    } catch (AccessDeniedException e) {
      throw new IOException("permission denied", e);
    }
  }

  /** Likewise. */
  public static String read(InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(Parser.MAX_CHARACTERS);
    if (in.read() >= 0) {
      throw new IOException("it has more than " + Parser.MAX_CHARACTERS + " bytes");
    }
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new IOException("it is not UTF-8 text", e);
    }
  }

  /** Writes a copy and then moves it, so that a full disk loses nothing. Links stay links. */
  public static void replace(Path file, String text) throws IOException {
    Path target = file.toRealPath();
    if (!Files.isWritable(target) || !Files.isWritable(target.getParent())) {
      throw new IOException("it or its folder is read-only");
    }
    Path copy = Files.createTempFile(target.getParent(), ".heddle", ".tmp");
    try {
      Files.copy(
          target, copy, StandardCopyOption.COPY_ATTRIBUTES, StandardCopyOption.REPLACE_EXISTING);
      Files.writeString(copy, text);
      Files.move(copy, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(copy);
    }
  }

  /**
   * The {@code .hed} files down to {@code depth} levels, in order. Hidden files and folders, links
   * to folders, and folders that cannot be read are left out.
   */
  public static List<Path> under(Path folder, int depth) throws IOException {
    Path root = folder.toRealPath();
    List<Path> found = new ArrayList<>();
    Files.walkFileTree(
        root,
        Set.of(),
        depth,
        new SimpleFileVisitor<Path>() {
          private int entries;

          @Override
          public FileVisitResult preVisitDirectory(Path inner, BasicFileAttributes attributes) {
            return !inner.equals(root) && isHidden(inner)
                ? FileVisitResult.SKIP_SUBTREE
                : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            if (++entries > MAX_ENTRIES) {
              throw new IOException(folder + " holds more than " + MAX_ENTRIES + " files");
            }
            if (file.toString().endsWith(".hed") && !isHidden(file)) {
              found.add(folder.resolve(root.relativize(file)));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException failure)
              throws IOException {
            if (file.equals(root)) {
              throw new IOException("permission denied", failure);
            }
            return FileVisitResult.CONTINUE;
          }
        });
    Collections.sort(found);
    return found;
  }

  private static boolean isHidden(Path path) {
    return path.getFileName().toString().startsWith(".");
  }

  /** One path for each file, however it is reached. It need not exist. */
  public static Path canonical(Path file) {
    Path absolute = file.toAbsolutePath();
    try {
      return absolute.toRealPath();
    } catch (IOException _) {
      Path folder = absolute.getParent();
      return folder == null
          ? absolute
          : canonical(folder).resolve(absolute.getFileName()).normalize();
    }
  }
}
