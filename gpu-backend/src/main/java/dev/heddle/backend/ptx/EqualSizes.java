package dev.heddle.backend.ptx;

import dev.heddle.language.backend.Launch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the extents, lengths and strides that are equal in a launch. Code that reads one of them
 * for all computes one offset for several arrays, and drops tests that others imply.
 *
 * <p>An equality may be chance, so one that a launch has broken is never assumed again.
 */
final class EqualSizes {
  /** The last of them assumes nothing. */
  private static final int MOST_VARIANTS = 3;

  private final PtxParameters parameters;
  private final List<Map<Integer, Integer>> assumed = new ArrayList<>();

  EqualSizes(PtxParameters parameters) {
    this.parameters = parameters;
  }

  /** For some parameters, an earlier one with the same value, which fits 32 bits. */
  synchronized Map<Integer, Integer> of(Launch launch) {
    long[] values = parameters.values(launch, _ -> 0);
    for (Map<Integer, Integer> known : assumed) {
      if (known.entrySet().stream()
          .allMatch(pair ->
              isSize(values[pair.getKey()]) && values[pair.getKey()] == values[pair.getValue()])) {
        return known;
      }
    }
    assumed.add(assumed.size() == MOST_VARIANTS - 1 ? Map.of() : find(values));
    return assumed.getLast();
  }

  private Map<Integer, Integer> find(long[] values) {
    Map<List<Long>, Integer> firsts = new HashMap<>();
    Map<Integer, Integer> equal = new HashMap<>();
    for (int index : parameters.sizes()) {
      long before = assumed.isEmpty() ? 0 : assumed.getLast().getOrDefault(index, index);
      Integer first = firsts.putIfAbsent(List.of(before, values[index]), index);
      if (first != null && isSize(values[index])) {
        equal.put(index, first);
      }
    }
    return Map.copyOf(equal);
  }

  private static boolean isSize(long value) {
    return value > 1 && value <= Integer.MAX_VALUE;
  }
}
