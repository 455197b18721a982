package dev.heddle.nodes.library.files;

import com.oracle.truffle.api.TruffleFile;
import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.UUID;

/** Writes a file beside the old one, and renames it only when it is whole. */
final class AtomicFileWrite {
  /** Writes the new file's bytes. */
  interface Contents {
    void writeTo(WritableByteChannel channel) throws IOException;
  }

  private AtomicFileWrite() {}

  static void write(TruffleFile named, Contents contents) throws IOException {
    boolean existed = named.exists();
    // A link stays a link.
    TruffleFile file = existed ? named.getCanonicalFile() : named;
    if (existed) {
      FileAccess.requireRegular(file);
      // Renaming asks only the folder's permission.
      if (!file.isWritable()) {
        throw new AccessDeniedException(file.getPath());
      }
    }
    TruffleFile draft = file.resolveSibling(".heddle-" + UUID.randomUUID());
    WritableByteChannel channel = create(draft);
    try {
      try (channel) {
        if (existed) {
          copyPermissions(file, draft);
        }
        contents.writeTo(channel);
      }
      draft.move(file, StandardCopyOption.ATOMIC_MOVE, StandardCopyOption.REPLACE_EXISTING);
    } finally {
      if (draft.exists()) {
        draft.delete();
      }
    }
  }

  private static WritableByteChannel create(TruffleFile draft) throws IOException {
    try {
      return draft.newByteChannel(Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE));
    } catch (NoSuchFileException e) {
      throw new FileRefusal("its folder does not exist");
    }
  }

  private static void copyPermissions(TruffleFile from, TruffleFile to) throws IOException {
    try {
      to.setPosixPermissions(from.getPosixPermissions());
    } catch (UnsupportedOperationException e) {
      // This file system has no permissions to keep.
    }
  }
}
