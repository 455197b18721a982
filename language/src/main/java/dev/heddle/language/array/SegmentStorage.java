package dev.heddle.language.array;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Java's memory off the heap, which the CPU uses in place. */
final class SegmentStorage extends HostStorage {
  /** Never started: memory that it may not use is confined to some other thread. */
  private static final Thread STRANGER = Thread.ofVirtual().unstarted(() -> {});

  private final MemorySegment memory;
  private final Object origin;
  private final boolean isConfined;
  private final Region region;

  /** Equal for two segments of the same bytes, with the same rights. */
  record Region(long address, long bytes, boolean isReadOnly) {
    static Region of(MemorySegment memory) {
      return new Region(memory.address(), memory.byteSize(), memory.isReadOnly());
    }
  }

  /** {@code origin} is the buffer or segment that Java gave. */
  SegmentStorage(HostMemory hostMemory, MemorySegment memory, Object origin) {
    super(hostMemory, reachable(memory), memory.byteSize());
    this.memory = memory;
    this.origin = origin;
    region = Region.of(memory);
    isConfined = !memory.isAccessibleBy(STRANGER);
  }

  /**
   * The interpreter runs a group on several threads. A confined arena cannot close meanwhile, since
   * its owner is waiting for them.
   */
  private static MemorySegment reachable(MemorySegment memory) {
    return memory.isAccessibleBy(STRANGER)
        ? memory
        : MemorySegment.ofAddress(memory.address()).reinterpret(memory.byteSize());
  }

  Region region() {
    return region;
  }

  /** For the same bytes: whether they also have the same lifetime. */
  @SuppressWarnings("ReferenceEquality") // Buffers compare their contents.
  boolean livesAs(MemorySegment other, Object otherOrigin) {
    return origin == otherOrigin || memory.scope().equals(other.scope());
  }

  @Override
  MemorySegment memory() {
    return memory;
  }

  @Override
  void open() {
    if (!memory.isAccessibleBy(Thread.currentThread())) {
      throw HeddleError.value(
          "this array's memory is in an arena that is confined to another thread");
    }
  }

  @Override
  void close() {}

  @Override
  public void checkUsable() {
    if (!memory.scope().isAlive()) {
      throw closed();
    }
    super.checkUsable();
  }

  static HeddleError closed() {
    return HeddleError.value("this array's memory is in an arena that has been closed");
  }

  @Override
  void addAlias(HostStorage alias) {
    leaveDevice();
    super.addAlias(alias);
  }

  @Override
  public boolean staysOnHost() {
    return !aliases().isEmpty();
  }

  @Override
  public void claim(long from, long to, boolean writes) {
    super.claim(from, to, writes);
    if (writes) {
      aliases().forEach(HostStorage::leaveDevice);
    }
  }

  @Override
  public void markWritten(long from, long to) {
    if (staysOnHost()) {
      throw HeddleError.value(
              "a GPU cannot write to Java memory that is also in use through another buffer or segment")
          .withHint("pass the memory once, and slice it in Heddle");
    }
    super.markWritten(from, to);
  }

  @Override
  public @Nullable Object lifetime() {
    return isConfined ? null : memory.scope();
  }

  @Override
  public void hold(Runnable work) {
    if (isConfined) {
      work.run();
    } else if (!ArenaPin.during(memory, work)) {
      throw closed();
    }
  }

  @Override
  public long load(ScalarType type, long index) {
    try {
      return super.load(type, index);
    } catch (IllegalStateException e) {
      throw explained(e);
    }
  }

  @Override
  public void store(ScalarType type, long index, long bits) {
    try {
      super.store(type, index, bits);
    } catch (IllegalStateException e) {
      throw explained(e);
    }
  }

  @Override
  public void access(long from, long to, boolean writes, Consumer<MemorySegment> user) {
    try {
      super.access(from, to, writes, user);
    } catch (IllegalStateException e) {
      throw explained(e);
    }
  }

  /** Another thread may close a shared arena between the check and the access. */
  private RuntimeException explained(IllegalStateException e) {
    return memory.scope().isAlive() ? e : closed();
  }
}
