package dev.heddle.language.range;

import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The most statements that one work-item of a launch can run, from the intervals of its loops'
 * bounds.
 */
public final class WorkBound {
  private final Launch launch;
  private final Kernel kernel;
  private final Set<Variable> reassigned = new HashSet<>();
  private final Map<Operand, Interval> ranges = new HashMap<>();

  private WorkBound(Kernel kernel, Launch launch) {
    this.kernel = kernel;
    this.launch = launch;
    Set<Variable> assigned = new HashSet<>();
    for (Statement statement : Statement.all(kernel.body())) {
      Variable target =
          switch (statement) {
            case Statement.Assign s -> s.target();
            case Statement.For s -> s.counter();
            default -> null;
          };
      if (target != null && !assigned.add(target)) {
        reassigned.add(target);
      }
    }
  }

  /** Infinite if a loop is not counted. The kernel must still have its {@code For}s. */
  public static double of(Kernel kernel, Launch launch) {
    return new WorkBound(kernel, launch).steps(kernel.body());
  }

  private double steps(List<Statement> body) {
    double steps = body.size();
    for (Statement statement : body) {
      switch (statement) {
        case Statement.Assign s -> note(s.target(), evaluate(s.value()));
        case Statement.Loop _ -> steps = Double.POSITIVE_INFINITY;
        case Statement.For s -> {
          long first = range(s.start()).low();
          long end = Math.max(first, range(s.end()).high());
          note(s.counter(), new Interval(first, end));
          steps += ((double) end - (double) first + 1) * steps(s.body()) + steps(s.finish());
        }
        case Statement.Reduce s ->
            steps += (double) Math.max(0, range(s.shape().getFirst()).high()) * steps(s.body());
        default -> {
          for (List<Statement> inner : statement.bodies()) {
            steps += steps(inner);
          }
        }
      }
    }
    return steps;
  }

  private void note(Variable variable, Interval range) {
    if (!reassigned.contains(variable)) {
      ranges.put(variable, range);
    }
  }

  private Interval range(Operand operand) {
    return operand instanceof Constant constant && !constant.type().isFloat()
        ? Interval.of(constant.bits()).as(constant.type())
        : ranges.getOrDefault(operand, Interval.of(operand.type()));
  }

  private Interval evaluate(Expression value) {
    List<Operand> operands = value.operands();
    if (value instanceof Expression.Apply apply
        && apply.operation().op().isComparison()
        && operands.stream().allMatch(operand -> operand.type() == ScalarType.I64)) {
      return compare(apply.operation().op(), range(operands.getFirst()), range(operands.getLast()));
    } else if (!value.type().isInteger()) {
      return Interval.of(value.type());
    }
    return switch (value) {
      case Expression.Copy copy -> range(copy.source());
      case Expression.Input input -> RangeAnalysis.input(input, kernel, launch);
      case Expression.Apply apply when apply.operation().op() == Op.WHERE -> choose(operands);
      case Expression.Apply apply when !apply.operation().first().isFloat() ->
          range(operands.getFirst()).apply(apply.operation(), range(operands.getLast()));
      default -> Interval.of(value.type());
    };
  }

  private Interval choose(List<Operand> operands) {
    Interval condition = range(operands.getFirst());
    Interval then = range(operands.get(1));
    Interval otherwise = range(operands.getLast());
    return condition.low() == 1 ? then : condition.high() == 0 ? otherwise : then.hull(otherwise);
  }

  private static Interval compare(Op comparison, Interval a, Interval b) {
    Op opposite = Interval.opposite(comparison);
    return new Interval(
        a.where(opposite, b).isEmpty() ? 1 : 0, a.where(comparison, b).isEmpty() ? 0 : 1);
  }
}
