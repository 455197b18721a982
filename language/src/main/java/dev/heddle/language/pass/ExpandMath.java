package dev.heddle.language.pass;

import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.MathFunction;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Operation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Replaces each math operation by a copy of its function, at the position of the operation. */
final class ExpandMath {
  private final Kernel kernel;
  private final IrBuilder ir;
  private final Map<Operation, MathFunction> functions = new HashMap<>();

  private ExpandMath(Kernel kernel) {
    this.kernel = kernel;
    ir = new IrBuilder(kernel);
    kernel.functions().forEach(function -> functions.put(function.operation(), function));
  }

  static Kernel run(Kernel kernel) {
    return kernel.with(List.of(), new ExpandMath(kernel).body(kernel.body()));
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> body.forEach(this::statement));
  }

  private void statement(Statement statement) {
    MathFunction function =
        statement instanceof Statement.Assign(var _, Expression.Apply apply, var _)
            ? functions.get(apply.operation())
            : null;
    if (function == null) {
      ir.emit(statement.mapBodies(this::body));
      return;
    }
    // As prelude code, the copy is not subject to @fastmath, and a debugger steps over it.
    Site site = new Site(statement.site().span(), statement.site().within(), true);
    Cloner cloner =
        new Cloner(ir, Statement.assigned(function.body())) {
          @Override
          void emit(Statement original) {
            ir.emit(copyOf(original, site));
          }
        };
    for (int i = 0; i < function.parameters().size(); i++) {
      cloner.substitute(function.parameters().get(i), statement.operands().get(i));
    }
    cloner.copyOf(function.body()).forEach(this::statement);
    ir.moveTo(site);
    ir.assign(statement.defined().getFirst(), cloner.copyOf(function.result()));
    SizeLimit.check(kernel, ir);
  }
}
