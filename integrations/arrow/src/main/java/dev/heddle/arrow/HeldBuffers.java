package dev.heddle.arrow;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/**
 * A view's references to Arrow's buffers. Heddle sees them through a shared arena, which cannot
 * close under compiled code, and they are released only after it has closed.
 */
final class HeldBuffers {
  private final Arena arena = Arena.ofShared();
  private final List<ArrowBuf> buffers = new ArrayList<>();
  private final Set<HeldBuffers> open;

  /** It is a member of {@code open} until it is closed. */
  HeldBuffers(Set<HeldBuffers> open) {
    this.open = open;
    open.add(this);
  }

  synchronized MemorySegment hold(ArrowBuf buffer) {
    buffer.getReferenceManager().retain();
    buffers.add(buffer);
    return MemorySegment.ofAddress(buffer.memoryAddress())
        .reinterpret(buffer.capacity(), arena, null);
  }

  /** For a copy that lasts as long as the view. */
  MemorySegment allocate(long bytes) {
    return arena.allocate(bytes, Long.BYTES);
  }

  /** The buffer that holds all of {@code memory}, with a reference for the caller; or null. */
  synchronized @Nullable ArrowBuf share(MemorySegment memory) {
    for (ArrowBuf buffer : buffers) {
      long offset = memory.address() - buffer.memoryAddress();
      if (memory.scope().equals(arena.scope())
          && offset >= 0
          && offset + memory.byteSize() <= buffer.capacity()) {
        buffer.getReferenceManager().retain();
        return buffer;
      }
    }
    return null;
  }

  synchronized void close() {
    if (!open.contains(this)) {
      return;
    }
    try {
      arena.close();
    } catch (IllegalStateException e) {
      throw new IllegalStateException(
          "this view cannot be closed while a kernel or other compiled code is using it", e);
    }
    open.remove(this);
    buffers.forEach(buffer -> buffer.getReferenceManager().release());
    buffers.clear();
  }
}
