package dev.heddle.backend.emit;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.pass.UniformityAnalysis;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The offsets at which neighbouring lanes lie evenly apart, but not side by side: the same column
 * of neighbouring rows, say. {@link UniformityAnalysis} knows only constant distances.
 */
public final class StrideAnalysis {
  private final UniformityAnalysis lanes;
  private final Set<Operand> atUnknownDistance = new HashSet<>();

  public StrideAnalysis(Kernel kernel, UniformityAnalysis lanes) {
    this.lanes = lanes;
    Set<Variable> assigned = new HashSet<>();
    Set<Variable> reassigned = new HashSet<>();
    for (Variable variable : Statement.assigned(kernel.body())) {
      if (!assigned.add(variable)) {
        reassigned.add(variable);
      }
    }
    for (Statement statement : Statement.all(kernel.body())) {
      if (statement instanceof Statement.Assign assign
          && lanes.isVarying(assign.target())
          && assign.target().type() == ScalarType.I64
          && !reassigned.contains(assign.target())
          && !lanes.blends(assign)
          && keepsEven(assign.value())) {
        atUnknownDistance.add(assign.target());
      }
    }
  }

  private boolean keepsEven(Expression value) {
    return switch (value) {
      case Expression.Copy copy -> isEven(copy.source());
      case Expression.Apply(Operation operation, List<Operand> operands) ->
          operands.stream().allMatch(this::isEven)
              && (operation.op() == Op.ADD
                  || operation.op() == Op.SUB
                  || (operation.op() == Op.MUL && operands.stream().anyMatch(lanes::isUniform)));
      default -> false;
    };
  }

  private boolean isEven(Operand operand) {
    return !lanes.isVarying(operand) || isAtUnknownDistance(operand);
  }

  public boolean isAtUnknownDistance(Operand offset) {
    return atUnknownDistance.contains(offset);
  }

  /** Whether it is an access to an argument whose lanes lie in different rows. */
  public boolean crossesRows(Statement statement) {
    Buffer buffer = statement.touched();
    return buffer != null
        && buffer.space() == Buffer.Space.ARGUMENT
        && isAtUnknownDistance(statement.operands().getFirst());
  }
}
