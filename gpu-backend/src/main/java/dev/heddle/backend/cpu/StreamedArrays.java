package dev.heddle.backend.cpu;

import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The arrays that a launch passes through once, and that are too large for the caches. Their
 * vectors are fetched early, or stored without first reading the memory that they replace.
 *
 * @param ids a bit for each of the first 64 arguments
 */
record StreamedArrays(long ids) {
  static final StreamedArrays NONE = new StreamedArrays(0);

  /** About a core's share of the last cache, where eight or more share one. */
  private static final long CACHE_PER_WORKER = 4 << 20;

  private static final int WORKERS_PER_CACHE = 8;

  static StreamedArrays of(Launch launch, int workers) {
    long least = CACHE_PER_WORKER * Math.max(workers, WORKERS_PER_CACHE);
    if (launch.items() < least / Long.BYTES) {
      return NONE;
    }
    List<NdArray> arrays = launch.arrays();
    long ids = 0;
    for (int id = 0; id < Math.min(arrays.size(), Long.SIZE); id++) {
      NdArray array = arrays.get(id);
      if (Math.min(array.span(), launch.items()) >= least / array.type().bytes()
          && array.storage().onHeap() == null
          && !isRepeated(arrays, id)) {
        ids |= 1L << id;
      }
    }
    return new StreamedArrays(ids);
  }

  /** An update in place finds its elements in the cache. */
  private static boolean isRepeated(List<NdArray> arrays, int id) {
    for (int other = 0; other < arrays.size(); other++) {
      if (other != id && arrays.get(other).mayOverlap(arrays.get(id))) {
        return true;
      }
    }
    return false;
  }

  boolean has(Buffer buffer) {
    return buffer.space() == Buffer.Space.ARGUMENT
        && buffer.id() < Long.SIZE
        && (ids >>> buffer.id() & 1) != 0;
  }

  /** Those that the kernel stores to and never reads, if this processor gains by it. */
  Set<Buffer> bypassingCache(Kernel kernel, Machine machine) {
    if (ids == 0 || !machine.storesFasterPastCache()) {
      return Set.of();
    }
    Set<Buffer> written = new HashSet<>(kernel.changed());
    written.removeIf(buffer -> !has(buffer) || buffer.access().accumulates());
    for (Statement statement : Statement.all(kernel.body())) {
      if (!(statement instanceof Statement.Store)) {
        written.remove(statement.touched());
      }
    }
    return written;
  }
}
