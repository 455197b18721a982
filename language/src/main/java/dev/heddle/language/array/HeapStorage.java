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
  private boolean isCopySpare;

  // The bytes that have been claimed while it is in use. A copy holds only those.
  private long claimedFrom;
  private long claimedTo;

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
  void open() {}

  @Override
  public final boolean isCopied() {
    return copy != null;
  }

  @Override
  public final void claim(long from, long to, boolean writes) {
    checkUsable();
    include(from, to);
    super.claim(from, to, writes);
  }

  /** A device moves whole pages. */
  @Override
  public final void setReplica(@Nullable DeviceReplica replica) {
    if (replica != null) {
      include(0, bytes());
    }
    super.setReplica(replica);
  }

  final void include(long from, long to) {
    if (from < to) {
      if (claimedFrom == claimedTo) {
        claimedFrom = from;
        claimedTo = from;
      }
      fetch(from, claimedFrom);
      fetch(claimedTo, to);
      claimedFrom = Math.min(claimedFrom, from);
      claimedTo = Math.max(claimedTo, to);
    }
  }

  private void fetch(long from, long to) {
    if (copy != null && from < to) {
      copy.access(from, to, true, target -> copyIn(target, from));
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
      Storage spare = hostMemory.spares.take(bytes());
      isCopySpare = spare != null;
      copy = spare != null ? spare : new Storage(bytes(), false);
      copy.access(0, bytes(), true, this::setSegment);
      fetch(claimedFrom, claimedTo);
    }
    return copy;
  }

  /** {@code target} stands for the bytes from {@code from} on. */
  void copyIn(MemorySegment target, long from) {
    MemorySegment.copy(Objects.requireNonNull(memory), from, target, 0, target.byteSize());
  }

  /** {@code written} belongs at the byte {@code from}. */
  void copyOut(MemorySegment written, long from) {
    Objects.requireNonNull(memory).asSlice(from).copyFrom(written);
  }

  @Override
  final void close() {
    if (copy != null && isWritten()) {
      copy.access(writtenFrom, writtenTo, false, written -> copyOut(written, writtenFrom));
    }
    claimedTo = claimedFrom;
    if (!isLocked()) {
      dropCopy();
    }
  }

  /** A lock has kept the copy while Java or another thread had control. */
  @Override
  final void unlocked() {
    if (!isInUse()) {
      dropCopy();
    }
  }

  private void dropCopy() {
    if (copy != null) {
      setSegment(Objects.requireNonNullElse(memory, MemorySegment.NULL));
      if (isCopySpare) {
        hostMemory.spares.giveBack(copy);
      } else {
        copy.free();
      }
      copy = null;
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
