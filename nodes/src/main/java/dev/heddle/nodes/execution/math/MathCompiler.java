package dev.heddle.nodes.execution.math;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.Operation;
import dev.heddle.nodes.specialization.LaunchValues;
import dev.heddle.nodes.specialization.Residual;
import dev.heddle.nodes.specialization.Specializer;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.ScalarFunction;
import dev.heddle.nodes.value.Scalars;
import java.util.function.LongBinaryOperator;

/** Takes a math function through the partial evaluator and the passes, as part of a kernel. */
public final class MathCompiler {
  private MathCompiler() {}

  /** The result refers to nothing of the context, so any other may use it. */
  public static LongBinaryOperator compile(Specializer specializer, Operation operation) {
    KernelValue kernel = (KernelValue) specializer.fusion().prelude().value("math.hed", "apply");
    Object operand = Scalars.box(operation.first(), 0);
    Object[] arguments = {
      operand,
      operand,
      new ArrayValue(NdArray.uncounted(operation.result(), 1)),
      new ScalarFunction(operation.op()),
      (long) operation.op().arity()
    };
    LaunchValues values = new LaunchValues();
    Residual residual = specializer.specialize(kernel, values.describe(kernel, arguments), values);
    return MathBytecode.of(residual.kernel(), values);
  }
}
