package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How integers and bools depend on a work-item's place in its group. A group is small and its size
 * is static, so an expression of the local ids is simply computed for every place. That shows
 * {@code local_id() // 32} to be the same in a subgroup, however it is written.
 */
final class PlaceFunctions {
  private static final Sum UNKNOWN_BASE = new Sum(new long[1], 0);

  private final Kernel kernel;
  private final Set<Variable> reassigned = new HashSet<>();
  private final Map<Operand, Sum> known = new HashMap<>();

  /** A term for each place, plus a base that is unknown, but the same in a subgroup. */
  private static final class Sum {
    /** Just one, if all are equal. */
    private final long[] terms;

    /** How many of the base's low bits are 0. With all 64, there is no base. */
    private final int zeros;

    Sum(long[] terms, int zeros) {
      this.terms = terms;
      this.zeros = Math.min(zeros, Long.SIZE);
    }

    long at(int place) {
      return terms[terms.length == 1 ? 0 : place];
    }

    boolean isExact() {
      return zeros == Long.SIZE;
    }

    boolean isSameInSubgroupAbove(int bit) {
      return IntStream.range(0, terms.length)
          .allMatch(place -> terms[place] >> bit == terms[place & -ExecutionScope.LANES] >> bit);
    }
  }

  PlaceFunctions(Kernel kernel) {
    this.kernel = kernel;
    Set<Variable> assigned = new HashSet<>();
    for (Variable variable : Statement.assigned(kernel.body())) {
      if (!assigned.add(variable)) {
        reassigned.add(variable);
      }
    }
  }

  /**
   * Follows an assignment, and says whether that shows its value to be the same in each subgroup.
   *
   * @param differs says which of the operands may not be
   */
  boolean follow(Statement.Assign assign, Predicate<Operand> differs) {
    Sum sum = evaluate(assign.value(), differs);
    if (sum == null || reassigned.contains(assign.target())) {
      forget(assign.target());
    } else {
      known.put(assign.target(), sum);
    }
    return sum != null && sum.isSameInSubgroupAbove(0);
  }

  void forget(Variable variable) {
    known.remove(variable);
  }

  /** Whether a variable that has been followed is this function of the place. */
  boolean is(Variable variable, IntToLongFunction function) {
    Sum sum = known.get(variable);
    return sum != null
        && sum.isExact()
        && IntStream.range(0, kernel.groupItems())
            .allMatch(place -> sum.at(place) == function.applyAsLong(place));
  }

  private @Nullable Sum evaluate(Expression expression, Predicate<Operand> differs) {
    List<Sum> operands = new ArrayList<>();
    for (Operand operand : expression.operands()) {
      Sum sum =
          operand instanceof Constant constant
              ? new Sum(new long[] {constant.bits()}, Long.SIZE)
              : known.containsKey(operand) || differs.test(operand)
                  ? known.get(operand)
                  : UNKNOWN_BASE;
      if (sum == null || operand.type().isFloat()) {
        return null;
      }
      operands.add(sum);
    }
    return switch (expression) {
      case Expression.Input(Expression.Input.Source source, int d, var _)
          when source == Expression.Input.Source.LOCAL_ID ->
          new Sum(localIds(d), Long.SIZE);
      // A range may start anywhere.
      case Expression.Input(Expression.Input.Source source, int d, var _)
          when source == Expression.Input.Source.INDEX ->
          new Sum(localIds(d), 0);
      case Expression.Copy _ -> operands.getFirst();
      case Expression.Apply apply when !apply.type().isFloat() ->
          apply(apply.operation(), operands);
      default -> null;
    };
  }

  private long[] localIds(int dimension) {
    List<Integer> group = kernel.group();
    int stride = group.stream().skip(dimension + 1L).reduce(1, (a, b) -> a * b);
    return IntStream.range(0, kernel.groupItems())
        .mapToLong(place -> place / stride % group.get(dimension))
        .toArray();
  }

  private static @Nullable Sum apply(Operation operation, List<Sum> operands) {
    Sum a = operands.getFirst();
    Sum b = operands.getLast();
    if (operands.stream().allMatch(Sum::isExact)) {
      return Arrays.stream(b.terms).anyMatch(operation::fails)
          ? null
          : termwise(operation, operands, Long.SIZE);
    }
    if (operation.first() != ScalarType.I64) {
      return null;
    }
    return switch (operation.op()) {
      case ADD, SUB -> termwise(operation, operands, Math.min(a.zeros, b.zeros));
      case MUL ->
          isConstant(b)
              ? termwise(operation, operands, a.zeros + Long.numberOfTrailingZeros(b.at(0)))
              : isConstant(a) ? apply(operation, operands.reversed()) : null;
      case FLOOR_DIV ->
          isConstant(b) && b.at(0) > 0
              ? withoutLowBits(a, Long.numberOfTrailingZeros(b.at(0)))
              : null;
      case SHR ->
          isConstant(b) && b.at(0) > 0 && b.at(0) < Long.SIZE
              ? withoutLowBits(a, (int) b.at(0))
              : null;
      default -> null;
    };
  }

  private static boolean isConstant(Sum sum) {
    return sum.isExact() && sum.terms.length == 1;
  }

  private static Sum termwise(Operation operation, List<Sum> operands, int zeros) {
    long[] terms =
        new long[operands.stream().mapToInt(sum -> sum.terms.length).max().orElseThrow()];
    Sum second = operands.get(Math.min(1, operands.size() - 1));
    Arrays.setAll(
        terms,
        place ->
            operation.apply(
                operands.getFirst().at(place), second.at(place), operands.getLast().at(place)));
    return new Sum(terms, zeros);
  }

  /** Nothing carries out of the bits in which the base is 0. */
  private static @Nullable Sum withoutLowBits(Sum sum, int bits) {
    return sum.isSameInSubgroupAbove(Math.min(bits, sum.zeros)) ? UNKNOWN_BASE : null;
  }
}
