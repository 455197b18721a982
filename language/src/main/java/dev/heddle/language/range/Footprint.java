package dev.heddle.language.range;

import java.util.ArrayList;
import java.util.List;

/**
 * The offsets that one access may have: a constant, plus multiples of the coordinates that tell
 * work-items apart, plus multiples of other integers of which only the ranges are known.
 */
record Footprint(long constant, List<Term> coordinates, List<Term> others) {
  /** A coordinate's range covers only the work-items that get as far as the access. */
  record Term(long factor, Interval range) {
    private boolean isFixed() {
      return range.low() == range.high();
    }
  }

  /**
   * False only if no two work-items have offsets here and in {@code other} such that the second
   * less the first is {@code distance}. They have the same first {@code common} coordinates.
   */
  boolean mayMeet(Footprint other, long distance, int common) {
    try {
      long total = Math.subtractExact(Math.subtractExact(other.constant, constant), distance);
      List<Term> free = new ArrayList<>(others);
      other.others.forEach(term -> free.add(negated(term)));
      // For each coordinate with one factor on both sides, how far apart the two work-items are.
      List<Term> gaps = new ArrayList<>();
      boolean mayDifferFreely = false;
      for (int d = 0; d < coordinates.size(); d++) {
        Term a = coordinates.get(d);
        Term b = other.coordinates.get(d);
        if (a.factor != b.factor && !a.isFixed() && !b.isFixed()) {
          free.addAll(List.of(a, negated(b)));
          mayDifferFreely |= d >= common;
          continue;
        }
        // A fixed coordinate can take the other side's factor, with the rest as a constant.
        Term fixed = a.isFixed() ? a : b;
        long excess = Math.subtractExact(b.factor, a.factor);
        total = Math.addExact(total, Math.multiplyExact(excess, fixed.range.low()));
        if (d >= common) {
          gaps.add(new Term(a.isFixed() ? b.factor : a.factor, a.range.plus(b.range, -1)));
        }
      }
      return mayDifferFreely ? mayReach(free, gaps, total) : mayReachApart(free, gaps, total);
    } catch (ArithmeticException _) {
      return true;
    }
  }

  private static Term negated(Term term) {
    return new Term(Math.negateExact(term.factor), term.range);
  }

  /** Two work-items differ, so one of the gaps is not 0. */
  private static boolean mayReachApart(List<Term> free, List<Term> gaps, long total) {
    for (int d = 0; d < gaps.size(); d++) {
      Term gap = gaps.get(d);
      for (Interval side :
          List.of(new Interval(Long.MIN_VALUE, -1), new Interval(1, Long.MAX_VALUE))) {
        List<Term> apart = new ArrayList<>(gaps);
        apart.set(d, new Term(gap.factor, gap.range.meet(side)));
        if (!apart.get(d).range.isEmpty() && mayReach(free, apart, total)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean mayReach(List<Term> free, List<Term> gaps, long total) {
    BoundedEquation equation = new BoundedEquation();
    free.forEach(term -> equation.add(term.factor, term.range));
    gaps.forEach(term -> equation.add(term.factor, term.range));
    return equation.mayReach(total);
  }
}
