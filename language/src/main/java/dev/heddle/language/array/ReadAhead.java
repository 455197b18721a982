package dev.heddle.language.array;

import java.util.function.LongSupplier;

/**
 * Reads a contiguous array in runs, since each access to native memory is slow until the JVM has
 * compiled it.
 */
public final class ReadAhead implements LongSupplier {
  private static final int SHORTEST = 32;
  private static final int RUN = 1024;

  private final NdArray array;
  private final long end;
  private long at;
  private long[] run = new long[0];
  private int next;

  private ReadAhead(NdArray array) {
    this.array = array;
    at = array.offset();
    end = at + array.size();
  }

  /** The elements in row-major order. None may change before it has been given. */
  public static LongSupplier of(NdArray array) {
    NdArray flat =
        array.size() < SHORTEST
                || array.storage().isWatched()
                || array.storage() instanceof GatheredRows
            ? null
            : array.reshaped(array.size());
    return flat != null && flat.stride(0) == 1 ? new ReadAhead(flat) : new Cursor(array)::read;
  }

  @Override
  public long getAsLong() {
    if (next == run.length) {
      run = array.loadRun(at, (int) Math.min(RUN, end - at));
      at += run.length;
      next = 0;
    }
    return run[next++];
  }
}
