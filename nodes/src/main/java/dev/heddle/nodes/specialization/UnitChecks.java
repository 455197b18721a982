package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.function.Function;

/** Emits the checks of ordinary code. One that fails ends the unit with a request. */
final class UnitChecks extends MessageEmitter {
  private final UnitEvaluator pe;
  private final IrBuilder ir;

  UnitChecks(UnitEvaluator pe, IrBuilder ir) {
    super(pe, ir);
    this.pe = pe;
    this.ir = ir;
  }

  @Override
  void check(Operand holds, List<Operand> values, Function<RecordedValues, HeddleError> error) {
    if (!pe.scalars().isDefining()) {
      ir.branch(
          holds,
          () -> {},
          () ->
              pe.host()
                  .request(
                      new Request.Failure(
                          ir.site(),
                          values.stream().map(Operand::type).toList(),
                          words -> error.apply(new RecordedValues(words, null))),
                      values,
                      null));
    }
  }

  @Override
  void checkIndex(
      Operand index,
      Operand length,
      List<Operand> values,
      Function<RecordedValues, HeddleError> error) {
    check(isBelow(index, length), values, error);
  }

  /** Whether {@code 0 <= index < length}. */
  Operand isBelow(Operand index, Operand length) {
    return ir.apply(Op.LT, ir.convert(index, ScalarType.U64), ir.convert(length, ScalarType.U64));
  }
}
