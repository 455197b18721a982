package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.nodes.library.array.NanCheck;
import dev.heddle.nodes.runtime.HeddleOptions;
import dev.heddle.nodes.runtime.LibraryFile;
import dev.heddle.nodes.value.FunctionCode;
import java.util.List;
import java.util.Objects;

/** {@link NanCheck} in a kernel. Each method gives the result that it is given. */
final class NanChecks {
  private final PartialEvaluator pe;
  private final IrBuilder ir;

  NanChecks(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  private boolean applies(PartialValue result) {
    return isFloat(result)
        && !ir.site().fromPrelude()
        && pe.context().options().get(HeddleOptions.CHECK_NANS);
  }

  private static boolean isFloat(PartialValue value) {
    OperandType type =
        value instanceof PartialValue.ArrayLike array ? array.type() : value.operandType();
    return ComplexOperations.is(value) || (type != null && type.isFloat());
  }

  PartialValue ofElements(Op op, List<PartialValue> operands, PartialValue result) {
    if (applies(result)) {
      PartialValue isNew = operate(Op.ISNAN, result);
      for (PartialValue operand : operands) {
        isNew = isFloat(operand) ? operate(Op.AND, isNew, operate(Op.EQ, operand, operand)) : isNew;
      }
      refuse(any(isNew), op.spelling());
    }
    return result;
  }

  PartialValue ofWhole(String operation, List<PartialValue> operands, PartialValue result) {
    if (applies(result)) {
      Operand isNew = any(operate(Op.ISNAN, result));
      for (PartialValue operand : operands) {
        isNew =
            isFloat(operand)
                ? ir.apply(Op.AND, isNew, ir.apply(Op.INVERT, any(operate(Op.ISNAN, operand))))
                : isNew;
      }
      refuse(isNew, operation);
    }
    return result;
  }

  PartialValue ofCall(FunctionCode code, List<PartialValue> arguments, PartialValue result) {
    return applies(result)
            && LibraryFile.inliningOf(code) != null
            && arguments.stream().noneMatch(each -> NanCheck.isContainer(each.describe()))
        ? ofWhole(code.name(), arguments, result)
        : result;
  }

  private PartialValue operate(Op op, PartialValue... operands) {
    return pe.scalars().operate(op, List.of(operands));
  }

  private Operand any(PartialValue truths) {
    return Objects.requireNonNull(
        (truths instanceof PartialValue.ArrayLike array
                ? new ArrayReductions(pe, ir).reduce(Reduction.ANY, array, null)
                : truths)
            .scalar());
  }

  private void refuse(Operand isNew, String operation) {
    pe.messages().check(ir.apply(Op.INVERT, isNew), List.of(), _ -> NanCheck.error(operation));
  }
}
