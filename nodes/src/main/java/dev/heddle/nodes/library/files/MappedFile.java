package dev.heddle.nodes.library.files;

import com.oracle.truffle.api.TruffleFile;
import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.interop.JavaMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** A file as read-only memory, which lasts while one of its arrays is reachable. */
final class MappedFile {
  private final MemorySegment bytes;
  private final JavaMemory memory;

  MappedFile(TruffleLanguage.Env env, TruffleFile file, JavaMemory memory) throws IOException {
    this.memory = memory;
    // A mapping goes past the context's file system, as native code could.
    if (!env.isNativeAccessAllowed()) {
      throw new FileRefusal("`mmap` needs a context with native access");
    }
    try (FileChannel channel = FileChannel.open(Path.of(file.getAbsoluteFile().getPath()))) {
      bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), Arena.ofAuto());
    }
    if (bytes.byteSize() != file.size()) {
      throw FileRefusal.changed();
    }
  }

  /** The array whose elements start at that byte. */
  Object array(NpyHeader header, long start) throws FileRefusal {
    ScalarType type = header.type();
    MemorySegment own = bytes.asSlice(start, header.dataBytes().longValueExact());
    if ((header.bigEndian() && type.bytes() > 1) || start % type.bytes() != 0) {
      throw new FileRefusal(
          "its elements are big-endian or not aligned, so they cannot be mapped",
          "leave out `mmap`");
    }
    // Compiled code relies on true being 1.
    for (long k = 0; type == ScalarType.BOOL && k < own.byteSize(); k++) {
      if ((own.get(ValueLayout.JAVA_BYTE, k) & ~1) != 0) {
        throw new FileRefusal(
            "its bools are not all 0 or 1, so they cannot be mapped", "leave out `mmap`");
      }
    }
    return header.valueOver(memory.mapped(own, type));
  }
}
