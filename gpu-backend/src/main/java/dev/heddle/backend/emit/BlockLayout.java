package dev.heddle.backend.emit;

/** Hands out places in a block of memory, each on a 64-byte boundary unless it is smaller. */
public final class BlockLayout {
  private long size;

  /** The offset of a new place. */
  public long reserve(long bytes) {
    long alignment = Math.min(64, Long.highestOneBit(Math.max(8, bytes)));
    long offset = Math.ceilDiv(size, alignment) * alignment;
    size = offset + bytes;
    return offset;
  }

  /** A multiple of 64. */
  public long size() {
    return Math.ceilDiv(size, 64) * 64;
  }
}
