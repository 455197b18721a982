package dev.heddle.language.range;

import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Expression.Input.Source;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.range.PathFacts.Value;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows a {@link RangeAnalysis}, and keeps each integer that cannot have wrapped as a {@link
 * LinearSum}. That tells how an offset depends on the work-item.
 */
final class LinearOffsets {
  private static final int MOST_TERMS = 16;

  private final Kernel kernel;
  private final Launch launch;

  /** One value for each input, so that a test of any copy tells about all of them. */
  private final Map<Expression.Input, Value> inputs = new HashMap<>();

  private final Map<Value, LinearSum> sums = new HashMap<>();
  private final Map<Division, Value> quotients = new HashMap<>();

  /** {@code a % m} is {@code a - m * (a // m)}. */
  private final Map<Value, LinearSum> remainders = new HashMap<>();

  private final List<Value> indices;

  /** The group's coordinates, and then those within it. Empty without groups. */
  private final List<Value> places;

  private final Map<Value, LinearSum> indicesByPlace = new HashMap<>();

  private record Division(Value dividend, long divisor) {}

  LinearOffsets(Kernel kernel, Launch launch) {
    this.kernel = kernel;
    this.launch = launch;
    indices = inputs(Source.INDEX, kernel.rank());
    int rank = kernel.group().size();
    places =
        Stream.concat(
                inputs(Source.GROUP_ID, rank).stream(), inputs(Source.LOCAL_ID, rank).stream())
            .toList();
    for (int d = 0; d < rank; d++) {
      indicesByPlace.put(
          indices.get(d),
          new LinearSum(
              Map.of(places.get(d), (long) kernel.group().get(d), places.get(rank + d), 1L),
              launch.starts()[d]));
    }
  }

  private List<Value> inputs(Source source, int count) {
    return IntStream.range(0, count)
        .mapToObj(d -> input(new Expression.Input(source, d, ScalarType.I64)))
        .toList();
  }

  private Value input(Expression.Input input) {
    return inputs.computeIfAbsent(
        input, _ -> new Value(RangeAnalysis.input(input, kernel, launch)));
  }

  /** The value of an expression, for which intervals alone have given {@code plain}. */
  Value refine(Expression expression, Value plain, PathFacts path) {
    if (expression instanceof Expression.Input input) {
      return input(input);
    }
    if (!(expression instanceof Expression.Apply(Operation operation, List<Operand> operands))
        || !operation.result().isInteger()
        || !operands.stream().allMatch(operand -> isExact(operand, path))) {
      return plain;
    }
    try {
      return apply(
          operation, path.get(operands.getFirst()), path.get(operands.getLast()), plain, path);
    } catch (ArithmeticException _) {
      return plain;
    }
  }

  /** A large {@code u64} has the interval of a negative number. */
  private static boolean isExact(Operand operand, PathFacts path) {
    return operand.type().isInteger()
        && (operand.type() != ScalarType.U64 || path.range(operand).low() >= 0);
  }

  private Value apply(Operation operation, Value a, Value b, Value plain, PathFacts path) {
    Op op = operation.op();
    LinearSum left = sumOf(a, path);
    LinearSum right = sumOf(b, path);
    if (op == Op.MIN || op == Op.MAX) {
      Interval excess = left.plus(right, -1).range(path);
      return excess.high() <= 0 || excess.low() >= 0
          ? (excess.high() <= 0) == (op == Op.MIN) ? a : b
          : plain;
    }
    if ((op == Op.FLOOR_DIV || op == Op.MOD) && right.terms().isEmpty() && right.constant() > 0) {
      Value quotient = quotient(a, right.constant(), path);
      if (op == Op.MOD) {
        remainders.put(
            plain, left.replacing(remainders).plus(LinearSum.of(quotient), -right.constant()));
      }
      return op == Op.MOD ? plain : quotient;
    }
    LinearSum sum = linear(op, left, right);
    if (sum == null || sum.terms().size() > MOST_TERMS || plain.equals(a)) {
      return plain;
    }
    Interval range = sum.range(path);
    boolean mayWrap =
        !range.isWithin(Interval.of(operation.result()))
            || (operation.result() == ScalarType.U64 && range.low() < 0);
    if (mayWrap || range.meet(path.range(plain)).isEmpty()) {
      return plain;
    }
    Value value = new Value(range.meet(path.range(plain)));
    sums.put(value, sum);
    return value;
  }

  private static @Nullable LinearSum linear(Op op, LinearSum a, LinearSum b) {
    LinearSum zero = LinearSum.of(0);
    return switch (op) {
      case CONVERT -> a;
      case ADD -> a.plus(b, 1);
      case SUB -> a.plus(b, -1);
      case NEG -> zero.plus(a, -1);
      case MUL ->
          a.terms().isEmpty()
              ? zero.plus(b, a.constant())
              : b.terms().isEmpty() ? zero.plus(a, b.constant()) : null;
      case SHL ->
          b.terms().isEmpty() && b.constant() >= 0 && b.constant() < Long.SIZE - 1
              ? zero.plus(a, 1L << b.constant())
              : null;
      default -> null;
    };
  }

  /** Other paths get the same value, so what this one knows of the dividend only narrows it. */
  private Value quotient(Value dividend, long divisor, PathFacts path) {
    Value quotient =
        quotients.computeIfAbsent(new Division(dividend, divisor), _ -> new Value(Interval.ANY));
    Interval range = path.range(dividend);
    Interval divided =
        new Interval(Math.floorDiv(range.low(), divisor), Math.floorDiv(range.high(), divisor));
    if (!path.range(quotient).meet(divided).isEmpty()) {
      path.narrow(quotient, divided);
    }
    return quotient;
  }

  private LinearSum sumOf(Value value, PathFacts path) {
    Interval range = path.range(value);
    if (range.low() == range.high()) {
      return LinearSum.of(range.low());
    }
    LinearSum sum = sums.get(value);
    // A check may have narrowed the value, but not its terms.
    return sum == null || (!movesWithItem(sum) && !sum.range(path).isWithin(range))
        ? LinearSum.of(value)
        : sum;
  }

  private boolean movesWithItem(LinearSum sum) {
    return sum.terms().keySet().stream()
        .anyMatch(term ->
            indices.contains(term) || places.contains(term) || remainders.containsKey(term));
  }

  /** An offset in terms of the launch's indices, in each of the ways that may give a proof. */
  Set<Footprint> byIndex(Operand offset, PathFacts path) {
    return footprints(path.get(offset), indices, Map.of(), path);
  }

  /** The same in terms of the group and the place in it. Empty without groups. */
  Set<Footprint> byPlace(Operand offset, PathFacts path) {
    return places.isEmpty() ? Set.of() : footprints(path.get(offset), places, indicesByPlace, path);
  }

  private Set<Footprint> footprints(
      Value offset, List<Value> coordinates, Map<Value, LinearSum> definitions, PathFacts path) {
    Set<Footprint> found = new LinkedHashSet<>();
    try {
      LinearSum sum = sumOf(offset, path);
      found.add(footprint(sum.replacing(definitions), coordinates, path));
      found.add(footprint(sum.replacing(remainders).replacing(definitions), coordinates, path));
    } catch (ArithmeticException _) {
      found.add(footprint(LinearSum.of(offset), coordinates, path));
    }
    return found;
  }

  private static Footprint footprint(LinearSum sum, List<Value> coordinates, PathFacts path) {
    List<Footprint.Term> others = new ArrayList<>();
    sum.terms()
        .forEach((value, factor) -> {
          if (!coordinates.contains(value)) {
            others.add(new Footprint.Term(factor, path.range(value)));
          }
        });
    return new Footprint(
        sum.constant(),
        coordinates.stream()
            .map(each -> new Footprint.Term(sum.terms().getOrDefault(each, 0L), path.range(each)))
            .toList(),
        others);
  }
}
