package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.specialization.PartialValue.View;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts and running sums in ordinary code. The interpreter takes large arrays, since its kernels
 * use all cores.
 */
final class UnitSequences {
  private static final long LARGEST_SORTED = 1 << 12;
  private static final long LARGEST_SUMMED = 1 << 18;

  private final UnitEvaluator pe;
  private final IrBuilder ir;
  private final Callbacks.Fallback fallback;
  private final List<PartialValue> operands;

  UnitSequences(
      UnitEvaluator pe, IrBuilder ir, Callbacks.Fallback fallback, List<PartialValue> operands) {
    this.pe = pe;
    this.ir = ir;
    this.fallback = fallback;
    this.operands = operands;
  }

  PartialValue sorted(View array) {
    return compute(array, LARGEST_SORTED, array.type(), array.shape(), "serial_sort");
  }

  PartialValue places(View array) {
    return compute(array, LARGEST_SORTED, ScalarType.I64, array.shape(), "serial_argsort");
  }

  PartialValue runningSums(View array, @Nullable PartialValue writtenAxis) {
    ScalarType type = Reduction.SUM.result(array.type());
    return writtenAxis == null
        ? compute(
            array,
            LARGEST_SUMMED,
            type,
            List.of(ir.size(array.shape())),
            "serial_cumsum",
            new PartialValue.Static(0L))
        : compute(
            array,
            LARGEST_SUMMED,
            type,
            array.shape(),
            "serial_cumsum",
            new PartialValue.Static(
                (long)
                    Shapes.axis(pe.scalars().staticInteger(writtenAxis, "an axis"), array.rank())));
  }

  /** The prelude's function takes a result to fill, the array, and the {@code others}. */
  private PartialValue compute(
      View array,
      long largest,
      ScalarType type,
      List<Operand> shape,
      String function,
      PartialValue... others) {
    pe.memory().checkReadable(array);
    pe.note(UnitResidual.Trait.USES_ARRAYS);
    Operand size = ir.size(array.shape());
    return pe.flow()
        .branch(
            ir.apply(
                Op.AND,
                ir.apply(Op.GT, size, Constant.i64(0)),
                ir.apply(Op.LE, size, Constant.i64(largest))),
            () -> {
              View result = pe.memory().allocate(type, shape, false);
              pe.calls()
                  .invoke(
                      new PartialValue.Compound(
                          pe.fusion().prelude().function("serial.hed", function).code(), List.of()),
                      Stream.concat(Stream.of(result, array), Stream.of(others)).toList(),
                      List.of());
              return result;
            },
            () ->
                pe.host()
                    .call(
                        fallback.giving(
                            new Representation.Array(
                                type, WordLayout.lengthsOf(shape), true, false)),
                        operands));
  }
}
