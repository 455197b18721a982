package dev.heddle.backend.cuda;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/** The storages that have a copy on the device. The least recently used make way for others. */
final class ResidentArrays {
  private final Driver driver;
  private final DeviceMemoryPool pool;
  private final Runnable finish;
  private final SequencedSet<DeviceCopy> copies = new LinkedHashSet<>();
  private final ReferenceQueue<Storage> unreachable = new ReferenceQueue<>();

  ResidentArrays(Driver driver, DeviceMemoryPool pool, Runnable finish) {
    this.driver = driver;
    this.pool = pool;
    this.finish = finish;
  }

  static @Nullable DeviceCopy copyOf(NdArray array) {
    return array.storage().replica() instanceof DeviceCopy copy ? copy : null;
  }

  /** Gives each array a copy, or returns false if they do not fit together. */
  boolean admit(List<NdArray> arrays) {
    for (Reference<? extends Storage> gone = unreachable.poll();
        gone != null;
        gone = unreachable.poll()) {
      drop((DeviceCopy) gone);
    }
    for (NdArray array : arrays) {
      DeviceCopy copy = copyOf(array);
      if (copy == null) {
        long address = allocate(array.storage().bytes(), arrays);
        if (address == 0) {
          return false;
        }
        copy = new DeviceCopy(array.storage(), unreachable, driver, finish, address);
        array.storage().setReplica(copy);
      }
      copies.addLast(copy);
    }
    return true;
  }

  /** Evicts what it must, but none of {@code needed}. Gives 0 if that is not enough. */
  long allocate(long bytes, List<NdArray> needed) {
    long address = pool.take(bytes);

    for (Iterator<DeviceCopy> oldest =
            address == 0 ? List.copyOf(copies).iterator() : Collections.emptyIterator();
        address == 0 && oldest.hasNext(); ) {
      DeviceCopy copy = oldest.next();
      if (!isAmong(copy, needed)) {
        evict(copy);
        address = pool.take(bytes);
      }
    }
    return address;
  }

  /** For the memory that the driver itself needs, for code and for the threads' stacks. */
  void keepOnly(List<NdArray> needed) {
    for (DeviceCopy copy : List.copyOf(copies)) {
      if (!isAmong(copy, needed)) {
        evict(copy);
      }
    }
    pool.trim();
  }

  private static boolean isAmong(DeviceCopy copy, List<NdArray> arrays) {
    return arrays.stream().anyMatch(array -> copy.refersTo(array.storage()));
  }

  private void evict(DeviceCopy copy) {
    Storage storage = copy.get();
    if (storage != null) {
      copy.beforeHostAccess(0, storage.bytes(), false);
      storage.setReplica(null);
    }
    drop(copy);
  }

  private void drop(DeviceCopy copy) {
    if (copies.remove(copy)) {
      pool.give(copy.address());
    }
  }

  /** The context's arrays end with it, so nothing is copied back. */
  void close() {
    copies.stream()
        .map(DeviceCopy::get)
        .filter(Objects::nonNull)
        .forEach(storage -> storage.setReplica(null));
    copies.clear();
  }
}
