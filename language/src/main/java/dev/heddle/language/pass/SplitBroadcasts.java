package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives an array statement a copy for the usual case, in which no length that was unknown is 1.
 * There its arrays are plainly read one element after another, and so can fill vectors.
 */
final class SplitBroadcasts {
  private static final Constant ZERO = Constant.i64(0);
  private static final int LARGEST_COPIED = 64;

  private final IrBuilder ir;

  private SplitBroadcasts(Kernel kernel) {
    ir = new IrBuilder(kernel);
  }

  static boolean applies(Kernel kernel) {
    return Statement.all(kernel.body()).stream().anyMatch(s -> !broadcasts(s).isEmpty());
  }

  static Kernel run(Kernel kernel) {
    return kernel.withBody(new SplitBroadcasts(kernel).body(kernel.body()));
  }

  /**
   * Each variable that is {@code where(condition, 0, index)}, with its condition, which stays the
   * same.
   */
  private static Map<Variable, Expression> broadcasts(Statement loop) {
    Operand index =
        switch (loop) {
          case Statement.Reduce s when s.indices().size() == 1 -> s.indices().getFirst();
          case Statement.For s when s.finish().size() == 1 -> s.counter();
          default -> null;
        };
    List<Statement> body = index == null ? List.of() : loop.bodies().getLast();
    if (body.isEmpty()
        || body.size() > LARGEST_COPIED
        || !body.stream()
            .allMatch(s -> s instanceof Statement.Assign || s instanceof Statement.Store)) {
      return Map.of();
    }
    List<Variable> changing = Statement.assigned(List.of(loop));
    Map<Operand, Expression> conditions = new HashMap<>();
    Map<Variable, Expression> found = new LinkedHashMap<>();
    for (Statement statement : body) {
      if (statement instanceof Statement.Assign(Variable target, Expression.Apply apply, var _)
          && target.role() == Variable.Role.TEMPORARY) {
        List<Operand> operands = apply.operands();
        if (apply.operation().op() == Op.EQ && Collections.disjoint(operands, changing)) {
          conditions.put(target, apply);
        } else if (apply.operation().op() == Op.WHERE
            && operands.get(1).equals(ZERO)
            && operands.getLast().equals(index)
            && conditions.containsKey(operands.getFirst())) {
          found.put(target, conditions.get(operands.getFirst()));
        }
      }
    }
    return found;
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> body.forEach(this::statement));
  }

  private void statement(Statement statement) {
    Map<Variable, Expression> broadcasts = broadcasts(statement);
    if (broadcasts.isEmpty()) {
      ir.emit(statement.mapBodies(this::body));
      return;
    }
    ir.moveTo(statement.site());
    Operand repeats =
        broadcasts.values().stream()
            .distinct()
            .<Operand>map(ir::temporary)
            .reduce(Constant.FALSE, (a, b) -> ir.apply(Op.OR, a, b));
    if (statement instanceof Statement.Reduce line) {
      Variable result = ir.variable("", line.target().type(), Variable.Role.SLOT);
      ir.branch(
          repeats,
          () -> ir.assign(result, copy(line, Set.of()).copyOf(line.target())),
          () -> ir.assign(result, copy(line, broadcasts.keySet()).copyOf(line.target())));
      ir.assign(line.target(), result);
    } else {
      ir.when(ir.apply(Op.INVERT, repeats), () -> copy(statement, broadcasts.keySet()));
      ir.emit(statement);
    }
  }

  /** The index itself stands for the variables in {@code plain}. */
  private Cloner copy(Statement loop, Set<Variable> plain) {
    List<Variable> own =
        Statement.assigned(List.of(loop)).stream()
            .filter(v -> loop instanceof Statement.Reduce || v.role() == Variable.Role.TEMPORARY)
            .toList();
    Cloner cloner =
        new Cloner(ir, own) {
          @Override
          void emit(Statement original) {
            if (original instanceof Statement.Assign assign && plain.contains(assign.target())) {
              substitute(assign.target(), copyOf(assign.operands().getLast()));
            } else {
              super.emit(original);
            }
          }
        };
    cloner.emit(loop);
    return cloner;
  }
}
