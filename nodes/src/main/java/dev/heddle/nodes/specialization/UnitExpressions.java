package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.call.ClosureNode;
import dev.heddle.nodes.tree.call.KernelNode;
import dev.heddle.nodes.tree.expression.ArrayLiteralNode;
import dev.heddle.nodes.tree.expression.CompositeNode;
import dev.heddle.nodes.tree.expression.FormatNode;
import dev.heddle.nodes.tree.expression.MatrixProductNode;
import dev.heddle.nodes.tree.expression.MemberNode;
import dev.heddle.nodes.tree.expression.MergeNode;
import dev.heddle.nodes.tree.index.IndexNode;
import dev.heddle.nodes.tree.operator.ChainNode;
import dev.heddle.nodes.tree.variable.ReadGlobalNode;
import dev.heddle.nodes.value.Display;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Expressions of ordinary code. */
final class UnitExpressions extends ExpressionEvaluator {
  private static final Representation TRUTH = new Representation.Scalar(ScalarType.BOOL);

  private final UnitEvaluator pe;
  private final IrBuilder ir;

  UnitExpressions(UnitEvaluator pe, IrBuilder ir) {
    super(pe, ir);
    this.pe = pe;
    this.ir = ir;
  }

  /** No temporary outlasts it, so a jump that follows has none to release. */
  @Override
  Operand condition(ExpressionNode node) {
    return pe.references().scope(() -> super.condition(node));
  }

  @Override
  Operand truth(PartialValue value) {
    return requireBool(value, ValueKinds::notCondition);
  }

  @Override
  Operand link(PartialValue holds) {
    return requireBool(holds, _ -> ChainNode.chainedArrays());
  }

  private Operand requireBool(PartialValue value, Function<String, HeddleError> error) {
    Callbacks.Fallback check =
        new Callbacks.Fallback(
                "a condition",
                (values, _) -> {
                  if (values[0] instanceof Boolean truth) {
                    return truth;
                  }
                  throw error.apply(ValueKinds.of(Objects.requireNonNull(values[0])));
                })
            .giving(TRUTH);
    return Objects.requireNonNull(
        pe.host()
            .operate(
                List.of(value),
                check,
                each -> {
                  if (each.getFirst().operandType() != ScalarType.BOOL) {
                    throw pe.host().fail(check, each);
                  }
                  return each.getFirst();
                })
            .scalar());
  }

  @Override
  PartialValue evaluate(ExpressionNode expression) {
    return switch (expression) {
      case ReadGlobalNode node -> pe.globals().read(node);
      case IndexNode node -> new UnitIndexing(pe, ir, node).read();
      case MemberNode node -> member(node, value(node.getTarget()));
      case ClosureNode node -> closure((PartialValue.Compound) super.evaluate(node));
      case FormatNode node -> format(node, values(node.parts()));
      case ArrayLiteralNode node ->
          pe.host()
              .operate(
                  values(node.parts()),
                  building("an array", node),
                  leaves ->
                      leaves.stream().anyMatch(ComplexOperations::is)
                          ? null
                          : new UnitConstructors(pe, ir, building("an array", node), leaves)
                              .literal(node.shape()));
      case MatrixProductNode node ->
          pe.host()
              .operate(
                  values(node.parts()),
                  building("`@`", node),
                  both ->
                      both.stream().anyMatch(Callbacks::hasUnknown)
                          ? null
                          : new ComplexOperations(pe, ir)
                              .multiply(
                                  both.getFirst(),
                                  both.getLast(),
                                  (a, b) -> new FusedReductions(pe, ir).dot("@", a, b, null)));
      case MergeNode node ->
          pe.host().operate(values(node.parts()), building("`...`", node), RecordOperations::merge);
      case KernelNode _ -> throw new Refusal("it defines a kernel");
      default -> super.evaluate(expression);
    };
  }

  private static Callbacks.Fallback building(String label, CompositeNode node) {
    return new Callbacks.Fallback(label, (values, _) -> node.build(List.of(values).toArray()));
  }

  private PartialValue member(MemberNode node, PartialValue target) {
    return pe.host()
        .operate(
            List.of(target),
            new Callbacks.Fallback(
                "`." + node.name() + "`",
                (values, _) -> node.executeOn(Objects.requireNonNull(values[0])),
                pe.host()::onForeign),
            each ->
                ComplexOperations.is(each.getFirst()) && Callbacks.hasUnknown(each.getFirst())
                    ? null
                    : member(each.getFirst(), node.name()));
  }

  private PartialValue closure(PartialValue.Compound captured) {
    Operand serial = Constant.i64(0);
    if (!ir.site().fromPrelude()) {
      Buffer words = Buffer.runtime(ScalarType.I64);
      serial = ir.apply(Op.ADD, ir.load(words, Constant.i64(RuntimeWords.SERIAL)), Constant.i64(1));
      ir.store(words, Constant.i64(RuntimeWords.SERIAL), serial);
    }
    return new PartialValue.Compound(
        captured.kind(),
        Stream.concat(captured.parts().stream(), Stream.of(PartialValue.of(serial))).toList());
  }

  /**
   * Numbers and strings cannot change, so they are put together only if the text is used, as that
   * of an {@code assert} seldom is.
   */
  private PartialValue format(FormatNode node, List<PartialValue> parts) {
    boolean canWait =
        IntStream.range(0, parts.size())
            .allMatch(i -> {
              Operand scalar = parts.get(i).scalar();
              return (scalar != null || parts.get(i) instanceof PartialValue.Static(String _))
                  && Display.suits(node.formats().get(i), scalar == null ? null : scalar.type());
            });
    return canWait
        ? new PartialValue.Compound(new PartialValue.Text(node.formats()), parts)
        : pe.host()
            .call(
                building("an f-string", node)
                    .giving(new Representation.Boxed(Representation.Content.STRING)),
                parts);
  }
}
