package dev.heddle.backend.cpu;

import dev.heddle.language.range.Proof;

/**
 * What a launch allows a kernel's CPU code to assume, and what its sizes suit. It is cheap to find
 * at each launch; the {@link CpuSchedule} follows from it when the code is compiled.
 *
 * @param exclusive whether each worker alone updates the accumulating arrays that it is given
 * @param blocksRows whether the range suits a {@link BlockHeight} above 1
 * @param fewRows how many rows the range has, if they are all to run in step; else 0
 * @param isWide whether the kernel and the range suit {@link WideVectors}
 */
record CpuVariant(
    Proof proof,
    boolean exclusive,
    boolean blocksRows,
    int fewRows,
    boolean isWide,
    StreamedArrays streams) {
  /**
   * Much quicker than {@code equals} in a cold JVM, since a prover gives each proof as one object.
   */
  @SuppressWarnings("ReferenceEquality")
  boolean isSame(CpuVariant other) {
    return proof == other.proof
        && exclusive == other.exclusive
        && blocksRows == other.blocksRows
        && fewRows == other.fewRows
        && isWide == other.isWide
        && streams.ids() == other.streams.ids();
  }
}
