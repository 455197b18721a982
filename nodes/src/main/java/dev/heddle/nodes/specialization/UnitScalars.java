package dev.heddle.nodes.specialization;

import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.MathFunction;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.array.Operators;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.value.Scalars;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Operators in ordinary code, where the interpreter takes the operands that a kernel could not. */
final class UnitScalars extends ScalarOperations {
  private static final Representation TRUTH = new Representation.Scalar(ScalarType.BOOL);

  private final UnitEvaluator pe;
  private boolean isDefining;

  UnitScalars(UnitEvaluator pe, IrBuilder ir) {
    super(pe, ir);
    this.pe = pe;
  }

  /** Whether a math function's own code is being emitted, which cannot fail. */
  boolean isDefining() {
    return isDefining;
  }

  @Override
  MathFunction define(Operation operation) {
    MathFunction known = pe.facts().math().get(operation);
    if (known == null) {
      boolean outer = isDefining;
      isDefining = true;
      try {
        known = super.define(operation);
      } finally {
        isDefining = outer;
      }
      pe.facts().math().put(operation, known);
    }
    return known;
  }

  @Override
  PartialValue operate(Op op, List<PartialValue> operands) {
    Fusion fusion = pe.fusion();
    Callbacks.Fallback fallback =
        new Callbacks.Fallback(
            "`" + op.spelling() + "`",
            (values, _) ->
                Scalars.withDefaultType(fusion.force(Operators.apply(fusion, op, List.of(values)))),
            typed -> resultOf(op, typed));
    return pe.host()
        .operate(
            operands,
            fallback,
            typed ->
                typed.stream()
                        .anyMatch(each ->
                            (each.isText() && op != Op.EQ && op != Op.NE)
                                || Callbacks.hasUnknown(each))
                    ? null
                    : operateOnKnownTypes(op, typed));
  }

  /** With anything but a number or an array, an operator gives one type or fails. */
  private static @Nullable Representation resultOf(Op op, List<PartialValue> operands) {
    Representation text = new Representation.Boxed(Representation.Content.STRING);
    if (op == Op.ADD
        && operands.stream().anyMatch(each -> each.isText() || WordLayout.of(each).equals(text))) {
      return text;
    }
    boolean hasOther =
        operands.stream()
            .map(WordLayout::of)
            .anyMatch(each ->
                (each instanceof Representation.Parts(Object kind, var _)
                        && !(kind instanceof PartialValue.Complex))
                    || each.equals(text)
                    || (each instanceof Representation.Fixed(Object value)
                        && !(value instanceof Literal)));
    return hasOther && (op == Op.EQ || op == Op.NE) ? TRUTH : null;
  }
}
