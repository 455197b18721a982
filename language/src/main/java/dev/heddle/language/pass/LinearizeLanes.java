package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;

/**
 * Shows a target whose vectors each lie in one subgroup that the subgroup's number is uniform and
 * the lane is linear. Loads by them then need no gather.
 *
 * <pre>
 * place // 32 => subgroup_id
 * place % 32  => place - 32 * subgroup_id
 * </pre>
 */
final class LinearizeLanes {
  private final Kernel kernel;
  private final IrBuilder ir;
  private final PlaceFunctions places;

  private LinearizeLanes(Kernel kernel) {
    this.kernel = kernel;
    ir = new IrBuilder(kernel);
    places = new PlaceFunctions(kernel);
  }

  static Kernel run(Kernel kernel) {
    return kernel.withBody(new LinearizeLanes(kernel).body(kernel.body()));
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> {
      for (Statement statement : body) {
        ir.moveTo(statement.site());
        if (!(statement instanceof Statement.Assign assign && rewrite(assign))) {
          ir.emit(statement.mapBodies(this::body));
        }
      }
    });
  }

  private boolean rewrite(Statement.Assign assign) {
    Variable target = assign.target();
    places.follow(assign, _ -> true);
    if (target.type() != ScalarType.I64 || !(assign.value() instanceof Expression.Apply)) {
      return false;
    }
    if (places.is(target, place -> place / ExecutionScope.LANES)) {
      ir.assign(target, subgroup());
    } else if (places.is(target, place -> place % ExecutionScope.LANES)) {
      Operand first = ir.apply(Op.MUL, subgroup(), Constant.i64(ExecutionScope.LANES));
      ir.assign(target, ir.apply(Op.SUB, ir.placeInGroup(kernel.group()), first));
    } else {
      return false;
    }
    return true;
  }

  private Operand subgroup() {
    return ir.input(Expression.Input.Source.SUBGROUP_ID, 0);
  }
}
