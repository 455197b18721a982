package dev.heddle.backend.emit;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Computes in 32 bits the scalars that are proved to fit them, since a GPU takes two instructions
 * for a 64-bit one. Each value is still handed on as an {@code i64}; LLVM folds the casts between.
 */
final class Narrowing {
  private final LlvmBuilder code;
  private final Target target;
  private final Arithmetic arithmetic;

  Narrowing(LlvmBuilder code, Target target) {
    this.code = code;
    this.target = target;
    arithmetic = new Arithmetic(code);
  }

  /** Tells LLVM that an {@code i64} fits. */
  static Value known(LlvmBuilder code, Value value) {
    return code.cast("sext", code.cast("trunc", value, ScalarType.I32), ScalarType.I64);
  }

  private boolean fits(Operand operand) {
    return operand instanceof Constant(ScalarType type, long bits)
        ? type == ScalarType.I64 && bits == (int) bits
        : target.isNarrow((Variable) operand);
  }

  /** Null unless the assignment compares narrow operands, or computes a narrow result from such. */
  @Nullable Value apply(Statement.Assign assign, VariableStorage variables) {
    if (!(assign.value() instanceof Expression.Apply(Operation operation, List<Operand> operands))
        || !(fits(assign.target()) || operation.op().isComparison())
        || !operands.stream().allMatch(this::fits)
        || operands.size() != 2) {
      return null;
    }
    Value a = narrow(variables.get(operands.getFirst()));
    Value b = narrow(variables.get(operands.getLast()));
    if (operation.op().isComparison()) {
      return arithmetic.apply(operation.op(), a, b);
    }
    Value result =
        switch (operation.op()) {
          case ADD -> code.binary("add nsw", a, b);
          case SUB -> code.binary("sub nsw", a, b);
          case MUL -> code.binary("mul nsw", a, b);
          case MIN, MAX, FLOOR_DIV, MOD, AND -> arithmetic.apply(operation.op(), a, b);
          default -> null;
        };
    return result == null ? null : code.cast("sext", result, ScalarType.I64);
  }

  private Value narrow(Value value) {
    return value.known() != null
        ? Value.constant(ScalarType.I32, value.known(), 1)
        : code.cast("trunc", value, ScalarType.I32);
  }
}
