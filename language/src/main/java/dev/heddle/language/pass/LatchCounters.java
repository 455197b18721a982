package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Liveness;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps the counter of a loop that work-items leave in different iterations the same for all that
 * are still in it. Each takes its own count as it leaves, so the loop steps and tests one number,
 * not a vector.
 *
 * <pre>
 * k = 0; loop { if done { break }; k += 1 }; use(k)
 *   => t = 0; loop { if done { k = t; break }; t += 1 }; use(k)
 * </pre>
 */
final class LatchCounters {
  private final IrBuilder ir;
  private final Liveness liveness;
  private final UniformityAnalysis lanes;

  private LatchCounters(Kernel kernel) {
    ir = new IrBuilder(kernel);
    liveness = Liveness.of(kernel);
    lanes = new UniformityAnalysis(kernel, false);
  }

  static Kernel run(Kernel kernel) {
    return kernel.withBody(new LatchCounters(kernel).body(kernel.body()));
  }

  private List<Statement> body(List<Statement> body) {
    List<Statement> out = new ArrayList<>();
    Map<Variable, Constant> known = new HashMap<>();
    for (Statement statement : body) {
      Statement rewritten = statement.mapBodies(this::body);
      if (statement instanceof Statement.Block block
          && lanes.isDivergent(block.label())
          && block.body().size() == 1
          && block.body().getFirst().isLoop()) {
        for (Variable counter : counters(block.body().getFirst().bodies().getLast())) {
          Constant start = known.get(counter);
          if (start != null && liveness.after(block).get(counter.id())) {
            Variable shared = ir.variable("", counter.type(), Variable.Role.SLOT);
            out.add(new Statement.Assign(shared, new Expression.Copy(start), block.site()));
            Set<Label> inside = Statement.labels(List.of(rewritten));
            inside.remove(block.label());
            rewritten = rewritten.mapBodies(inner -> latch(inner, counter, shared, inside));
          }
        }
      }
      out.add(rewritten);
      if (statement
          instanceof Statement.Assign(Variable target, Expression.Copy(Constant value), var _)) {
        known.put(target, value);
      } else if (!known.isEmpty()) {
        Statement.assigned(List.of(statement)).forEach(known::remove);
      }
    }
    return out;
  }

  /** The integers to which each iteration adds a constant, and does nothing else. */
  private static List<Variable> counters(List<Statement> iteration) {
    List<Variable> assigned = Statement.assigned(iteration);
    Map<Operand, Operand> origins = new HashMap<>();
    List<Variable> counters = new ArrayList<>();
    for (Statement statement : iteration) {
      if (statement instanceof Statement.Assign(Variable target, Expression value, var _)
          && target.type().isInteger()
          && (value instanceof Expression.Copy || isStep(value))) {
        Operand source = value.operands().getFirst();
        Operand origin = origins.getOrDefault(source, source);
        if (target.role() == Variable.Role.TEMPORARY) {
          origins.put(target, origin);
        } else if (origin.equals(target) && Collections.frequency(assigned, target) == 1) {
          counters.add(target);
        }
      }
    }
    return counters;
  }

  private static boolean isStep(Expression value) {
    return value instanceof Expression.Apply(Operation operation, List<Operand> operands)
        && (operation.op() == Op.ADD || operation.op() == Op.SUB)
        && operands.getLast() instanceof Constant;
  }

  private static List<Statement> latch(
      List<Statement> body, Variable own, Variable shared, Set<Label> inside) {
    List<Statement> out = new ArrayList<>();
    for (Statement statement : body) {
      if (statement instanceof Statement.Exit exit && !inside.contains(exit.label())) {
        out.add(new Statement.Assign(own, new Expression.Copy(shared), exit.site()));
      }
      Statement renamed = statement.map(operand -> operand.equals(own) ? shared : operand);
      out.add(
          renamed instanceof Statement.Assign assign && assign.target().equals(own)
              ? new Statement.Assign(shared, assign.value(), assign.site())
              : renamed.mapBodies(inner -> latch(inner, own, shared, inside)));
    }
    return out;
  }
}
