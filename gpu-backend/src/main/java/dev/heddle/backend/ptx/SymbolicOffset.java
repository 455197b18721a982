package dev.heddle.backend.ptx;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A sum of products of unknowns, in wrapping arithmetic.
 *
 * @param terms for each sorted list of unknowns, a factor that is not 0
 */
record SymbolicOffset(Map<List<Integer>, Long> terms) {
  private static final int LARGEST = 12;

  static SymbolicOffset of(long constant) {
    return new SymbolicOffset(constant == 0 ? Map.of() : Map.of(List.of(), constant));
  }

  static SymbolicOffset unknown(int number) {
    return new SymbolicOffset(Map.of(List.of(number), 1L));
  }

  long constant() {
    return terms.getOrDefault(List.of(), 0L);
  }

  /** Whether it is worth following further. */
  boolean isSmall() {
    return terms.keySet().stream().mapToInt(List::size).sum() <= LARGEST;
  }

  SymbolicOffset plus(long factor, SymbolicOffset other) {
    Map<List<Integer>, Long> sum = new HashMap<>(terms);
    other.terms.forEach((unknowns, each) -> sum.merge(unknowns, factor * each, Long::sum));
    return withoutZeros(sum);
  }

  SymbolicOffset times(SymbolicOffset other) {
    Map<List<Integer>, Long> product = new HashMap<>();
    terms.forEach((left, a) ->
        other.terms.forEach((right, b) ->
            product.merge(
                Stream.concat(left.stream(), right.stream()).sorted().toList(), a * b, Long::sum)));
    return withoutZeros(product);
  }

  private static SymbolicOffset withoutZeros(Map<List<Integer>, Long> terms) {
    terms.values().removeIf(factor -> factor == 0);
    return new SymbolicOffset(terms);
  }
}
