package dev.heddle.language.derivative;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A sum of products of integers that are not known further. Each product has its factors' numbers
 * in order, and a coefficient.
 */
record Polynomial(Map<List<Integer>, Long> terms) {
  static Polynomial constant(long value) {
    return new Polynomial(value == 0 ? Map.of() : Map.of(List.of(), value));
  }

  static Polynomial factor(int number) {
    return new Polynomial(Map.of(List.of(number), 1L));
  }

  long constantTerm() {
    return terms.getOrDefault(List.of(), 0L);
  }

  Polynomial plus(Polynomial other) {
    Map<List<Integer>, Long> sum = new HashMap<>(terms);
    other.terms.forEach((product, coefficient) -> sum.merge(product, coefficient, Long::sum));
    sum.values().removeIf(coefficient -> coefficient == 0);
    return new Polynomial(sum);
  }

  Polynomial times(Polynomial other) {
    Polynomial sum = constant(0);
    for (Map.Entry<List<Integer>, Long> a : terms.entrySet()) {
      for (Map.Entry<List<Integer>, Long> b : other.terms.entrySet()) {
        sum =
            sum.plus(
                new Polynomial(
                    Map.of(
                        Stream.concat(a.getKey().stream(), b.getKey().stream()).sorted().toList(),
                        a.getValue() * b.getValue())));
      }
    }
    return sum;
  }

  /** The terms whose factors pass a test. */
  Polynomial where(Predicate<List<Integer>> test) {
    return new Polynomial(
        terms.entrySet().stream()
            .filter(term -> test.test(term.getKey()))
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  /** The terms that have this factor, without it. */
  Polynomial coefficientOf(int factor) {
    Map<List<Integer>, Long> rest = new HashMap<>();
    terms.forEach((product, coefficient) -> {
      int at = product.indexOf(factor);
      if (at >= 0) {
        rest.put(
            Stream.concat(product.stream().limit(at), product.stream().skip(at + 1L)).toList(),
            coefficient);
      }
    });
    return new Polynomial(rest);
  }

  Stream<Integer> factors() {
    return terms.keySet().stream().flatMap(List::stream);
  }
}
