package dev.heddle.language.array;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A block of zeroed memory off the Java heap, 64-byte aligned, freed when its count of references
 * ends, when it is unreachable, or when its context closes. Code that hands its address to native
 * code must keep it reachable meanwhile. A {@link HostStorage} is Java's memory instead.
 */
public sealed class Storage permits GatheredRows, HostStorage {
  /** Smaller blocks are left to the garbage collector. Tests lower it, to find missing counts. */
  private static final long SMALLEST_COUNTED =
      Math.max(1, Long.getLong("heddle.smallestCounted", 1 << 10));

  /** With assertions on, so much of a freed block is overwritten. */
  private static final long POISONED = 1 << 16;

  private static final BlockPool BLOCKS = new BlockPool();
  private static final HeapPressure PRESSURE = new HeapPressure();

  private MemorySegment segment;
  private final BlockPool.@Nullable Lease lease;
  private final MemoryQuota.@Nullable Charge charge;
  private @Nullable Watcher watcher;
  private @Nullable DeviceReplica replica;
  private @Nullable ByteBuffer plain;
  private boolean isLocal;
  private long localAddress;
  private long version;
  private boolean isFreed;
  private boolean isExported;
  private @Nullable Storage snapshot;
  private boolean isCounted;
  private boolean isListed;
  private boolean wasUnreferenced;
  private long birth;
  private int references;
  private int locks;
  private boolean isTraced;
  private List<Storage> companions = List.of();

  /** Told before Java code loads or stores an element. It sees nothing of native code. */
  public interface Watcher {
    void accessing(long index, boolean isStore);
  }

  public Storage(long bytes) {
    this(bytes, true);
  }

  /** Unless it is {@code zeroed}, every element must be written before any is read. */
  @SuppressWarnings("NullAway") // The lease only refers to it.
  Storage(long bytes, boolean zeroed) {
    charge = MemoryQuota.charge(this, bytes);
    try {
      if (bytes < SMALLEST_COUNTED) {
        lease = null;
        segment = NativeBlock.automatic(bytes);
      } else {
        lease = BLOCKS.lease(this, bytes, zeroed);
        segment = lease.segment().asSlice(0, bytes);
      }
    } catch (HeddleError refused) {
      if (charge != null) {
        charge.end();
      }
      throw refused;
    }
    updatePlain();
  }

  /** For an array of the context's, which is freed when nothing refers to it. */
  public static Storage counted(long bytes, boolean zeroed) {
    Storage storage = new Storage(bytes, zeroed);
    if (storage.lease != null && storage.charge != null) {
      storage.isCounted = true;
      storage.birth = storage.charge.zeroCounts().nextBirth();
      storage.enterList();
    }
    return storage;
  }

  /** Small memory that Heddle keeps for itself. No context's limit counts it. */
  static Storage uncounted(long bytes) {
    Storage storage = new Storage(NativeBlock.automatic(bytes));
    storage.updatePlain();
    return storage;
  }

  /** Over memory that is not its own. */
  Storage(MemorySegment borrowed) {
    segment = borrowed;
    lease = null;
    charge = null;
  }

  final void setSegment(MemorySegment current) {
    segment = current;
  }

  /** Gives the system the memory that is kept for later arrays. */
  static void releaseIdle() {
    BLOCKS.trim(0);
  }

  /** Whether its references are counted. Once they are not, they never are again. */
  public final boolean isCounted() {
    return isCounted;
  }

  public final void retain() {
    references++;
  }

  public final void release() {
    if (--references <= 0 && isCounted) {
      assert references == 0 : "an array is released more often than it was retained";
      enterList();
    }
  }

  /**
   * Leaves it to the garbage collector for good, since uncounted references may outlast the
   * statement.
   */
  public final void pin() {
    if (isCounted) {
      isCounted = false;
      PRESSURE.add(bytes());
    }
  }

  private void enterList() {
    if (!isListed) {
      isListed = Objects.requireNonNull(charge).zeroCounts().add(charge, birth);
      if (!isListed) {
        pin();
      }
    }
  }

  final void leaveList() {
    isListed = false;
    if (references == 0 && isCounted) {
      wasUnreferenced = true;
      free();
    }
  }

  /**
   * Retains it, and gives an address that stays valid until {@link #unlock}, even if the program
   * frees it. The caller keeps it reachable. Unless it {@link #isLocal}, the contents are right
   * only from a {@link #claim} until a launch runs or Java gets control, and Java's arenas need
   * {@link #hold}.
   */
  public final long lock() {
    checkUsable();
    long address = address();
    locks++;
    retain();
    return address;
  }

  public final void unlock() {
    assert locks > 0 : "an array is unlocked more often than it was locked";
    if (--locks == 0) {
      unlocked();
    }
    release();
  }

  void unlocked() {
    if (isFreed) {
      giveBack();
    }
  }

  final boolean isLocked() {
    return locks > 0;
  }

  /** Whether a derivative has ever followed it, so that an access may have to be recorded. */
  public final boolean isTraced() {
    return isTraced;
  }

  public final void markTraced() {
    isTraced = true;
  }

  /** Counts a reference to the other storage until this one is freed. */
  public final void keepAlive(Storage other) {
    other.retain();
    companions = Stream.concat(companions.stream(), Stream.of(other)).toList();
  }

  /** Undoes {@link #keepAlive}. */
  public final void letGo(Storage other) {
    if (companions.contains(other)) {
      companions = companions.stream().filter(each -> !each.equals(other)).toList();
      other.release();
    }
  }

  public final boolean isFreed() {
    return isFreed;
  }

  /**
   * Gives the memory back now, or once it is unlocked. Launches that a device has queued may still
   * use its copy.
   */
  public void free() {
    if (isFreed) {
      return;
    }
    if (replica != null) {
      replica.discard();
      replica = null;
    }
    isFreed = true;
    isCounted = false;
    companions.forEach(this::letGo);
    updatePlain();
    if (locks == 0) {
      giveBack();
    }
  }

  private void giveBack() {
    assert poison();
    segment = MemorySegment.NULL;
    if (lease != null) {
      lease.end();
    }
    if (charge != null) {
      charge.end();
    }
  }

  /** So that native code which still reads it gives wrong results at once. */
  private boolean poison() {
    segment.asSlice(0, Math.min(POISONED, segment.byteSize())).fill((byte) 0x7f);
    return true;
  }

  /** Throws if the memory is gone. */
  public void checkUsable() {
    assert !wasUnreferenced : "an array is used after its last counted reference has gone";
    if (isFreed) {
      throw HeddleError.value("this array has been freed");
    }
  }

  public boolean isReadOnly() {
    return false;
  }

  public void checkWritable() {
    if (isReadOnly()) {
      throw HeddleError.value("this array's memory is read-only, and cannot be written")
          .withHint("write to a `copy` of it");
    }
  }

  /** Whether a device could not write to it, since Java or other storages see the same memory. */
  public boolean staysOnHost() {
    return isExported;
  }

  /** Its memory, if that is now in a Java array; asking for the {@link #address} then copies it. */
  public @Nullable MemorySegment onHeap() {
    return null;
  }

  /**
   * Whether its {@link #address} is that of a copy, which another thread's call would write back.
   */
  public boolean isCopied() {
    return false;
  }

  /** How much is copied for native code each time that Java has had control. */
  public long bytesToCopy() {
    return 0;
  }

  /**
   * Runs work that uses the {@link #address} after a {@link #claim}, while Java cannot close its
   * arena. Any thread may call it.
   */
  public void hold(Runnable work) {
    work.run();
  }

  /** Equal for storages that one {@link #hold} serves; null if it needs none. */
  public @Nullable Object lifetime() {
    return null;
  }

  boolean isWatched() {
    return watcher != null;
  }

  public void setWatcher(@Nullable Watcher next) {
    watcher = next;
    updatePlain();
  }

  /** Native code may use it only after {@link #claim}. */
  public long address() {
    return segment.address();
  }

  public long bytes() {
    return segment.byteSize();
  }

  public @Nullable DeviceReplica replica() {
    return replica;
  }

  public void setReplica(@Nullable DeviceReplica copy) {
    replica = copy;
    updatePlain();
  }

  /** Whether nothing has been written yet, so that a device can make its own zeros. */
  public boolean isBlank() {
    return version == 0;
  }

  /** Changes whenever the host or a device is about to write to it. */
  public long version() {
    return version;
  }

  /** A device is about to write these bytes. */
  public void markWritten(long from, long to) {
    version++;
  }

  /** Must come before the host reads or writes these bytes. */
  public void claim(long from, long to, boolean writes) {
    checkUsable();
    if (replica != null && from < to) {
      replica.beforeHostAccess(from, to, writes);
    }
    if (writes) {
      version++;
    }
  }

  /** Passes these bytes to {@code user}, which must not keep the segment. No watcher is told. */
  public void access(long from, long to, boolean writes, Consumer<MemorySegment> user) {
    claim(from, to, writes);
    try {
      user.accept(segment.asSlice(from, to - from));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Positions and length count bytes. */
  void copyTo(long from, Storage target, long to, long bytes) {
    access(
        from,
        from + bytes,
        false,
        own -> target.access(to, to + bytes, true, other -> other.copyFrom(own)));
  }

  /**
   * Its memory, while an access needs nothing but {@link #countWrite}: no watcher, device or Java
   * caller shares it.
   */
  public final @Nullable ByteBuffer plain() {
    return plain;
  }

  /** Whether no watcher, device or Java caller shares it, and it has not been freed. */
  public final boolean isLocal() {
    return isLocal;
  }

  /** Like {@link #claim} and then {@link #address}, for storage that {@link #isLocal}. */
  final long claimLocal(boolean writes) {
    version += writes ? 1 : 0;
    return localAddress;
  }

  private void updatePlain() {
    isLocal = getClass() == Storage.class && watcher == null && replica == null && !isFreed;
    localAddress = isLocal ? segment.address() : 0;
    plain =
        isLocal && segment.byteSize() <= JavaArrays.LONGEST
            ? segment.asByteBuffer().order(ByteOrder.LITTLE_ENDIAN)
            : null;
  }

  long[] loadRun(ScalarType type, long first, int count) {
    return Runs.load(this, type, first, count);
  }

  void storeRun(ScalarType type, long first, long[] values) {
    Runs.store(this, type, first, values);
  }

  public final void countWrite() {
    version++;
  }

  /** Element number {@code index}, counted in elements of {@code type}. */
  public long load(ScalarType type, long index) {
    if (watcher != null) {
      watcher.accessing(index, false);
    }
    claim(index * type.bytes(), (index + 1) * type.bytes(), false);
    try {
      return ElementBytes.get(segment, type, index * type.bytes());
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  public void store(ScalarType type, long index, long bits) {
    if (watcher != null) {
      watcher.accessing(index, true);
    }
    claim(index * type.bytes(), (index + 1) * type.bytes(), true);
    try {
      ElementBytes.set(segment, type, index * type.bytes(), bits);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /**
   * Whether Java may write to it at any time; or, if the context {@code isShared}, another thread's
   * native code.
   */
  public boolean mayChangeUnseen(boolean isShared) {
    return isExported || (isShared && isLocked());
  }

  /**
   * The same elements in memory that nothing else can change. Its version stays while they are the
   * same, so that what is known of a map need not be worked out again.
   */
  public final NdArray snapshot(NdArray view) {
    Storage copy = snapshot == null ? new Storage(bytes()) : snapshot;
    snapshot = copy;
    long from = view.firstByte();
    long to = view.endByte();
    access(
        from,
        to,
        false,
        own ->
            copy.access(
                from,
                to,
                false,
                kept -> {
                  if (own.mismatch(kept) >= 0) {
                    copy.claim(from, to, true);
                    kept.copyFrom(own);
                  }
                }));
    return view.over(copy);
  }

  /**
   * Gives Java these bytes. They stay valid while the segment is reachable, even if the array is
   * freed.
   */
  @SuppressWarnings("ReachabilityFenceUsage") // The arena keeps its cleanup, and so the storage.
  public MemorySegment export(long from, long to) {
    claim(from, to, true);
    if (!isExported) {
      isExported = true;
      pin();
      locks++;
    }
    return MemorySegment.ofAddress(address() + from)
        .reinterpret(to - from, Arena.ofAuto(), _ -> Reference.reachabilityFence(this));
  }
}
