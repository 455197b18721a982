package dev.heddle.language.derivative;

import java.util.BitSet;
import java.util.List;

/**
 * What the derivative of a launch depends on, besides the kernel. Arrays count by their place in
 * the launch.
 *
 * @param active the arrays that depend on what is being differentiated
 * @param memories a number for each array, which is the same for those that overlap
 * @param repeating the arrays that have one element at several positions
 * @param singleDimensions those in which the range has only one index
 * @param isLast whether the result is not differentiated again
 */
public record LaunchFacts(
    boolean isReverse,
    BitSet active,
    List<Integer> memories,
    BitSet repeating,
    BitSet singleDimensions,
    boolean isLast) {}
