package dev.heddle.language.range;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the counters of loops. If every iteration steps one by a constant, and the result neither
 * wraps nor leaves a short interval, the loop is short.
 */
public final class LoopCounters {
  public static final long MOST_ITERATIONS = 1 << 14;

  private LoopCounters() {}

  /** The results of those steps, in the loops that hold none but those of a fixed length. */
  public static Set<Variable> steps(Kernel kernel) {
    Set<Variable> steps = new HashSet<>();
    for (Statement statement : Statement.all(kernel.body())) {
      if (statement instanceof Statement.Loop loop
          && Statement.all(loop.body()).stream()
              .noneMatch(s ->
                  s instanceof Statement.Loop inner && inner.mostIterations() == Long.MAX_VALUE)) {
        find(loop, steps);
      }
    }
    return steps;
  }

  /** A counted loop's test: its counter, and then its end. Empty for any other loop. */
  public static List<Operand> test(Statement.Loop loop) {
    return loop.counted()
            && !loop.body().isEmpty()
            && loop.body().getFirst()
                instanceof
                Statement.Assign(
                    var _,
                    Expression.Apply(Operation operation, List<Operand> operands),
                    var _)
            && operation.op() == Op.GE
            && operands.getFirst() instanceof Variable
        ? operands
        : List.of();
  }

  /** A result that may have wrapped has the interval of its whole type. */
  static boolean isShort(Variable step, Interval range) {
    return !range.equals(Interval.of(step.type()))
        && Long.compareUnsigned(range.high() - range.low(), MOST_ITERATIONS) < 0;
  }

  /** Only the statements directly in the loop run in every iteration. */
  private static void find(Statement.Loop loop, Set<Variable> steps) {
    List<Variable> assigned = Statement.assigned(loop.body());
    Map<Operand, Operand> sources = new HashMap<>();
    Map<Operand, Variable> stepped = new HashMap<>();
    for (Statement statement : loop.body()) {
      if (!(statement instanceof Statement.Assign(Variable target, Expression value, var _))
          || Collections.frequency(assigned, target) > 1
          || !(value instanceof Expression.Copy || isStep(value))) {
        continue;
      }
      Operand first = value.operands().getFirst();
      Variable step = stepped.get(first);
      if (step != null && isStep(value)) {
        continue;
      }
      step = isStep(value) ? target : step;
      Operand source = sources.getOrDefault(first, first);
      sources.put(target, source);
      if (step != null) {
        stepped.put(target, step);
        if (source.equals(target)) {
          steps.add(step);
        }
      }
    }
  }

  private static boolean isStep(Expression value) {
    return value instanceof Expression.Apply(Operation operation, List<Operand> operands)
        && (operation.op() == Op.ADD || operation.op() == Op.SUB)
        && value.type().isInteger()
        && operands.getLast() instanceof Constant step
        && step.bits() != 0;
  }
}
