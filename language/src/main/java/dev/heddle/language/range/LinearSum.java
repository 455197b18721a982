package dev.heddle.language.range;

import java.util.HashMap;
import java.util.Map;

/**
 * A constant plus multiples of values. Nothing wraps here: a method throws {@link
 * ArithmeticException} instead.
 */
record LinearSum(Map<PathFacts.Value, Long> terms, long constant) {
  static LinearSum of(long constant) {
    return new LinearSum(Map.of(), constant);
  }

  static LinearSum of(PathFacts.Value value) {
    return new LinearSum(Map.of(value, 1L), 0);
  }

  LinearSum plus(LinearSum other, long factor) {
    Map<PathFacts.Value, Long> sum = new HashMap<>(terms);
    other.terms.forEach(
        (value, each) -> sum.merge(value, Math.multiplyExact(each, factor), Math::addExact));
    sum.values().removeIf(each -> each == 0);
    return new LinearSum(sum, Math.addExact(constant, Math.multiplyExact(other.constant, factor)));
  }

  /** With each value that has a definition replaced by that. */
  LinearSum replacing(Map<PathFacts.Value, LinearSum> definitions) {
    LinearSum sum = of(constant);
    for (Map.Entry<PathFacts.Value, Long> term : terms.entrySet()) {
      sum = sum.plus(definitions.getOrDefault(term.getKey(), of(term.getKey())), term.getValue());
    }
    return sum;
  }

  Interval range(PathFacts path) {
    Interval range = Interval.of(constant);
    for (Map.Entry<PathFacts.Value, Long> term : terms.entrySet()) {
      range = range.plus(path.range(term.getKey()), term.getValue());
    }
    return range;
  }
}
