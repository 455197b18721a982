package dev.heddle.backend.emit;

import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.pass.UniformityAnalysis;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;

/** Compares the last index with a uniform value, as {@code i < n} does, without 64-bit vectors. */
final class IndexComparisons {
  /** With fewer lanes, a branch would cost more than it saves. */
  private static final int FEWEST_FOR_BRANCH = 8;

  private final LlvmBuilder code;
  private final UniformityAnalysis lanes;
  private final VariableStorage variables;
  private final Arithmetic arithmetic;
  private final int width;

  IndexComparisons(
      LlvmBuilder code, UniformityAnalysis lanes, VariableStorage variables, int width) {
    this.code = code;
    this.lanes = lanes;
    this.variables = variables;
    this.width = width;
    arithmetic = new Arithmetic(code);
  }

  boolean isGuard(Expression.Apply apply) {
    List<Operand> operands = apply.operands();
    return apply.operation().op().isComparison()
        && operands.stream().allMatch(operand -> operand.type() == ScalarType.I64)
        && operands.stream().anyMatch(lanes::isIndex)
        && operands.stream().anyMatch(lanes::isUniform);
  }

  /** The bound falls inside few vectors. In all others, every lane answers as lane 0 does. */
  Value evaluate(Expression.Apply comparison) {
    Op op = comparison.operation().op();
    Value left = variables.get(comparison.operands().getFirst());
    Value right = variables.get(comparison.operands().getLast());
    boolean isIndexLeft = lanes.isIndex(comparison.operands().getFirst());
    Value index = isIndexLeft ? left : right;
    Value bound = isIndexLeft ? right : left;
    if (width < FEWEST_FOR_BRANCH) {
      return byLane(op, index, bound, isIndexLeft);
    }
    LlvmBuilder.Slot result = code.slot(code.splat(arithmetic.apply(op, left, right), width));
    code.unless(
        code.compare("uge", code.binary("sub", bound, index), Value.i64(width)),
        () -> code.set(result, byLane(op, index, bound, isIndexLeft)));
    return code.get(result);
  }

  /** Subtracts lane 0's index from both sides, so that a byte per lane is enough. */
  private Value byLane(Op op, Value index, Value bound, boolean isIndexLeft) {
    Value gap = code.call("llvm.ssub.sat", bound, index);
    Value near =
        code.call("llvm.smax", code.call("llvm.smin", gap, Value.i64(width)), Value.i64(-1));
    Value limit = code.splat(arithmetic.convert(near, ScalarType.I8), width);
    Value lane = Value.steps(ScalarType.I8, 1, width);
    return arithmetic.apply(op, isIndexLeft ? lane : limit, isIndexLeft ? limit : lane);
  }
}
