package dev.heddle.backend.ptx;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.range.Proof;
import java.util.List;
import java.util.Map;

/**
 * What a launch allows a kernel's PTX to assume. Each variant is compiled when it is first needed.
 *
 * @param apart no array that changes overlaps another, so the others may take the read-only path
 * @param wide a thread runs {@link WideAccesses#LANES} neighbours, whose elements are aligned
 * @param copied the {@code inc}, {@code min} and {@code max} arrays that have a copy in each block
 * @param small the starts and the number of any thread fit 32 bits
 * @param fromZero the range starts at 0, and fits one grid
 * @param equal for some parameters, an earlier one with the same value
 */
public record PtxVariant(
    boolean apart,
    boolean wide,
    List<Buffer> copied,
    boolean small,
    boolean fromZero,
    Map<Integer, Integer> equal,
    Proof proof) {
  public boolean aggregated() {
    return !copied.isEmpty();
  }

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
        .formatted(wide ? WideAccesses.LANES : 1, apart, aggregated(), small, fromZero);
  }
}
