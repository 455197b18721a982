package dev.heddle.backend.ptx;

import dev.heddle.language.range.Proof;

/**
 * What a launch allows a kernel's PTX to assume. Each variant is compiled when it is first needed.
 *
 * @param apart no array that changes overlaps another, so the others may take the read-only path
 * @param wide a thread runs {@link WideAccesses#LANES} neighbours, whose elements are aligned
 * @param aggregated the {@code inc}, {@code min} and {@code max} arrays have a copy in each block
 * @param small the starts and the number of any thread fit 32 bits
 * @param fromZero the range starts at 0, and fits one grid
 */
public record PtxVariant(
    boolean apart, boolean wide, boolean aggregated, boolean small, boolean fromZero, Proof proof) {
  /** The GPU's part of the schedule that {@code --dump} writes. */
  public String describe() {
    return """
    gpu
      work-items per thread: %s
      read-only loads: %b
      accumulators copied per block: %b
      32-bit thread numbers: %b
      one grid from zero: %b
    """
        .formatted(wide ? WideAccesses.LANES : 1, apart, aggregated, small, fromZero);
  }
}
