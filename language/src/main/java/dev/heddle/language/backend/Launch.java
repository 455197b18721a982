package dev.heddle.language.backend;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import java.util.List;

/**
 * The range and arguments of one launch. No extent is 0, and their product fits a long.
 *
 * @param words the scalars, lengths and strides, as the kernel's inputs number them
 * @param arrays one for each of the kernel's argument buffers
 * @param items how often the user's code runs: more than once in a work-item that takes a block of
 *     elements
 */
public record Launch(
    long[] starts,
    long[] extents,
    long[] words,
    List<NdArray> arrays,
    TransferCounts traffic,
    long items) {
  public Launch(
      long[] starts, long[] extents, long[] words, List<NdArray> arrays, TransferCounts traffic) {
    this(starts, extents, words, arrays, traffic, Shapes.size(extents));
  }
}
