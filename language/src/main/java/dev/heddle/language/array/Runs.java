package dev.heddle.language.array;

import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.MemorySegment;

/** Copies neighbouring elements between a storage and Java, in one access. */
final class Runs {
  private Runs() {}

  static long[] load(Storage storage, ScalarType type, long first, int count) {
    int width = type.bytes();
    byte[] bytes = new byte[count * width];
    long[] values = new long[count];
    copy(
        storage,
        first * width,
        width == Long.BYTES ? MemorySegment.ofArray(values) : MemorySegment.ofArray(bytes),
        false);
    for (int i = 0; width < Long.BYTES && i < count; i++) {
      long bits = 0;
      for (int k = width - 1; k >= 0; k--) {
        bits = bits << 8 | (bytes[i * width + k] & 0xff);
      }
      values[i] = type.wrap(bits);
    }
    return values;
  }

  static void store(Storage storage, ScalarType type, long first, long[] values) {
    int width = type.bytes();
    byte[] bytes = new byte[width == Long.BYTES ? 0 : values.length * width];
    for (int k = 0; k < bytes.length; k++) {
      bytes[k] = (byte) (values[k / width] >> (8 * (k % width)));
    }
    copy(
        storage,
        first * width,
        width == Long.BYTES ? MemorySegment.ofArray(values) : MemorySegment.ofArray(bytes),
        true);
  }

  /** Every processor that Heddle runs on is little-endian. */
  private static void copy(Storage storage, long from, MemorySegment run, boolean writes) {
    storage.access(
        from,
        from + run.byteSize(),
        writes,
        own -> (writes ? own : run).copyFrom(writes ? run : own));
  }
}
