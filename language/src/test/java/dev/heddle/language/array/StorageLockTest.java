package dev.heddle.language.array;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.ScalarType;
import java.util.Objects;
import org.junit.jupiter.api.Test;

/** A locked storage keeps its address, whatever the program and Java do. */
class StorageLockTest {
  private final MemoryQuota quota = new MemoryQuota(4096);

  private Storage allocate() {
    return quota.during(() -> NdArray.zeros(ScalarType.U8, 4096).storage());
  }

  @Test
  void aLockCountsAsAReference() {
    Storage storage = allocate();
    storage.lock();
    quota.zeroCounts().freeUnreferenced(0);
    assertFalse(storage.isFreed());
    storage.unlock();
    quota.zeroCounts().freeUnreferenced(0);
    assertTrue(storage.isFreed());
    assertThrows(AssertionError.class, storage::checkUsable);
  }

  @Test
  void freedMemoryStaysUntilItIsUnlocked() {
    Storage storage = allocate();
    long address = storage.lock();
    storage.free();
    assertTrue(storage.isFreed());
    assertThrows(HeddleError.class, storage::checkUsable);
    assertThrows(HeddleError.class, this::allocate);
    storage.unlock();
    assertEquals(address, allocate().address());
  }

  @Test
  void theCopyOfAJavaArrayStaysInPlaceAndUpToDate() {
    long[] java = {1, 2};
    HostMemory memory = new HostMemory();
    NdArray array = Objects.requireNonNull(memory.ofArray(java));
    long address = array.storage().lock();
    array.store(0, 5);
    memory.writeBack();
    assertEquals(5, java[0]);
    java[1] = 6;
    assertEquals(6, array.load(1));
    assertEquals(address, array.address(false));
    array.storage().unlock();
  }
}
