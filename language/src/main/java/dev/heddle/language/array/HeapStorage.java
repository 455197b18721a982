package dev.heddle.language.array;

import dev.heddle.language.diagnostic.HeddleError;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Java's memory on the heap. The collector may move it, so once native code needs a lasting
 * address, a copy off the heap stands in until it is written back.
 */
sealed class HeapStorage extends HostStorage permits NestedArrayStorage {
  private final @Nullable MemorySegment memory;
  private @Nullable Storage copy;

  HeapStorage(HostMemory hostMemory, @Nullable MemorySegment memory, long size) {
    super(hostMemory, Objects.requireNonNullElse(memory, MemorySegment.NULL), size);
    this.memory = memory;
  }

  @Override
  final @Nullable MemorySegment memory() {
    return memory;
  }

  @Override
  public final @Nullable MemorySegment onHeap() {
    return copy == null ? memory : null;
  }

  @Override
  void open() {
    // A lock has kept the copy while Java had control.
    if (copy != null) {
      copy.access(0, bytes(), true, this::copyIn);
    }
  }

  @Override
  public final long address() {
    checkUsable();
    return copy().address();
  }

  @Override
  public final long bytesToCopy() {
    return bytes();
  }

  final Storage copy() {
    if (copy == null) {
      Storage made = new Storage(bytes(), false);
      made.access(
          0,
          bytes(),
          true,
          target -> {
            copyIn(target);
            setSegment(target);
          });
      copy = made;
    }
    return copy;
  }

  void copyIn(MemorySegment target) {
    target.copyFrom(Objects.requireNonNull(memory));
  }

  /** {@code written} belongs at the byte {@code from}. */
  void copyOut(MemorySegment written, long from) {
    Objects.requireNonNull(memory).asSlice(from).copyFrom(written);
  }

  @Override
  final void close() {
    if (copy != null) {
      if (isWritten()) {
        copy.access(writtenFrom, writtenTo, false, written -> copyOut(written, writtenFrom));
      }
      if (!isLocked()) {
        setSegment(Objects.requireNonNullElse(memory, MemorySegment.NULL));
        copy.free();
        copy = null;
      }
    }
  }

  @Override
  final void addAlias(HostStorage alias) {
    if (isWritten()) {
      throw aliased();
    }
    super.addAlias(alias);
  }

  @Override
  public final void checkWritable() {
    super.checkWritable();
    if (!aliases().isEmpty()) {
      throw aliased();
    }
  }

  /** Each may be a copy, in which the other's writes would not show. */
  private static HeddleError aliased() {
    return HeddleError.value(
            "a Java array cannot be written while it is also in use as a row of a nested array, or through a read-only buffer")
        .withHint("pass the memory once, and take views of it in Heddle");
  }
}
