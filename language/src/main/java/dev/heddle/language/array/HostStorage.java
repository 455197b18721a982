package dev.heddle.language.array;

import dev.heddle.language.diagnostic.HeddleError;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Memory that belongs to the Java program. Java may change it whenever it has control, so it is in
 * use only from the first access until {@link HostMemory#writeBack}, and keeps no copy for longer.
 */
public abstract sealed class HostStorage extends Storage permits SegmentStorage, HeapStorage {
  final HostMemory hostMemory;
  private final long size;
  private final List<HostStorage> aliases = new ArrayList<>();
  private boolean isInUse;

  // The bytes that have been written while it is in use.
  long writtenFrom = Long.MAX_VALUE;
  long writtenTo;

  HostStorage(HostMemory hostMemory, MemorySegment segment, long size) {
    super(segment);
    this.hostMemory = hostMemory;
    this.size = size;
  }

  /** Java's own view of the memory, if it is in one piece. */
  abstract @Nullable MemorySegment memory();

  /** Called when its use begins. */
  abstract void open();

  /** Called when its use ends, with no device copy left. */
  abstract void close();

  @Override
  public final long bytes() {
    return size;
  }

  @Override
  public final boolean isBlank() {
    return false;
  }

  @Override
  public boolean isReadOnly() {
    MemorySegment memory = memory();
    return memory != null && memory.isReadOnly();
  }

  @Override
  public void checkUsable() {
    if (!isInUse) {
      isInUse = true;
      try {
        hostMemory.begin(this);
        open();
      } catch (HeddleError error) {
        isInUse = false;
        throw error;
      }
    }
  }

  /** The other storages in use that cover some of the same memory. */
  final List<HostStorage> aliases() {
    return aliases;
  }

  /** Whether another storage in use covers some of its memory, and either has been written. */
  public final boolean sharesWrites() {
    return aliases.stream().anyMatch(alias -> isWritten() || alias.isWritten());
  }

  final boolean isInUse() {
    return isInUse;
  }

  final boolean isWritten() {
    return writtenFrom < writtenTo;
  }

  /** Notes that {@code alias}, which may be itself, covers some of the same memory. */
  void addAlias(HostStorage alias) {
    aliases.add(alias);
  }

  @Override
  public void claim(long from, long to, boolean writes) {
    checkUsable();
    if (writes) {
      noteWrite(from, to);
    }
    super.claim(from, to, writes);
  }

  @Override
  public void markWritten(long from, long to) {
    noteWrite(from, to);
    super.markWritten(from, to);
  }

  private void noteWrite(long from, long to) {
    checkWritable();
    if (from < to) {
      writtenFrom = Math.min(writtenFrom, from);
      writtenTo = Math.max(writtenTo, to);
    }
  }

  /** Fetches what a device has written, and forgets its copy. */
  final void leaveDevice() {
    DeviceReplica replica = replica();
    if (replica != null) {
      try {
        replica.beforeHostAccess(0, size, false);
      } finally {
        replica.discard();
        setReplica(null);
      }
    }
  }

  /** Brings Java's memory up to date. */
  final void writeBack() {
    try {
      leaveDevice();
    } finally {
      close();
      aliases.clear();
      isInUse = false;
      writtenFrom = Long.MAX_VALUE;
      writtenTo = 0;
    }
  }

  @Override
  public final boolean mayChangeUnseen(boolean isShared) {
    return true;
  }

  @Override
  public final void free() {
    throw HeddleError.value("this array's memory belongs to Java, so it cannot be freed");
  }

  @Override
  public final MemorySegment export(long from, long to) {
    MemorySegment memory = memory();
    if (memory == null) {
      throw HeddleError.value("a nested Java array or a `boolean[]` is not in one piece")
          .withHint("return a `copy` of it");
    }
    return memory.asSlice(from, to - from);
  }
}
