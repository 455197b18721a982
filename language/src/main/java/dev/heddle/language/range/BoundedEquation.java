package dev.heddle.language.range;

import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Asks whether multiples of integers, each from an interval, can add up to a total. It tries the
 * values of the largest multiple first. Where those are an array's strides, few are left to try.
 */
final class BoundedEquation {
  private static final int MOST_TRIALS = 256;

  private final NavigableMap<Long, Interval> terms = new TreeMap<>();
  private int trials;

  /** Throws {@link ArithmeticException} rather than wrap, as {@link #mayReach} does. */
  void add(long factor, Interval range) {
    if (factor != 0) {
      terms.merge(
          Math.absExact(factor),
          Interval.of(0).plus(range, Long.signum(factor)),
          (a, b) -> a.plus(b, 1));
    }
  }

  /** False only if there is no solution. */
  boolean mayReach(long total) {
    return mayReach(List.copyOf(terms.reversed().entrySet()), total);
  }

  private boolean mayReach(List<Map.Entry<Long, Interval>> left, long total) {
    if (left.isEmpty()) {
      return total == 0;
    }
    long factor = left.getFirst().getKey();
    List<Map.Entry<Long, Interval>> others = left.subList(1, left.size());
    Interval rest = Interval.of(total);
    BigInteger divisor = BigInteger.valueOf(factor);
    for (Map.Entry<Long, Interval> term : others) {
      rest = rest.plus(term.getValue(), -term.getKey());
      divisor = divisor.gcd(BigInteger.valueOf(term.getKey()));
    }
    if (total % divisor.longValue() != 0) {
      return false;
    }
    Interval candidates =
        new Interval(Math.ceilDiv(rest.low(), factor), Math.floorDiv(rest.high(), factor))
            .meet(left.getFirst().getValue());
    for (long value = candidates.low(); value <= candidates.high(); value++) {
      if (++trials > MOST_TRIALS
          || mayReach(others, Math.subtractExact(total, Math.multiplyExact(value, factor)))) {
        return true;
      }
    }
    return false;
  }
}
