package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.names.Misuse;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.builtin.LibraryForms;
import dev.heddle.nodes.specialization.PartialValue.Compound;
import dev.heddle.nodes.specialization.PartialValue.Static;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.HeddleNode;
import dev.heddle.nodes.tree.call.CallNode;
import dev.heddle.nodes.tree.call.ClosureNode;
import dev.heddle.nodes.tree.call.KernelNode;
import dev.heddle.nodes.tree.call.MethodCallNode;
import dev.heddle.nodes.tree.coverage.BranchNode;
import dev.heddle.nodes.tree.expression.ArrayLiteralNode;
import dev.heddle.nodes.tree.expression.ConditionalNode;
import dev.heddle.nodes.tree.expression.ConstantNode;
import dev.heddle.nodes.tree.expression.DefaultTypeNode;
import dev.heddle.nodes.tree.expression.FormatNode;
import dev.heddle.nodes.tree.expression.LogicalNode;
import dev.heddle.nodes.tree.expression.MatrixProductNode;
import dev.heddle.nodes.tree.expression.MemberNode;
import dev.heddle.nodes.tree.expression.MergeNode;
import dev.heddle.nodes.tree.expression.NotNode;
import dev.heddle.nodes.tree.expression.RecordNode;
import dev.heddle.nodes.tree.expression.TupleNode;
import dev.heddle.nodes.tree.index.IndexNode;
import dev.heddle.nodes.tree.operator.ChainNode;
import dev.heddle.nodes.tree.operator.OperatorNode;
import dev.heddle.nodes.tree.variable.ReadGlobalNode;
import dev.heddle.nodes.tree.variable.ReadLocalNode;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.TypeValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.function.Supplier;

/** Evaluates expression nodes. */
class ExpressionEvaluator {
  private final PartialEvaluator pe;
  private final IrBuilder ir;

  ExpressionEvaluator(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  /** A value to keep: an elementwise result gets memory of its own. */
  PartialValue value(ExpressionNode node) {
    return pe.at(node, () -> pe.arrays().stored(evaluate(node)));
  }

  /** A value for a variable, or to index: see {@link ArrayOperations#named}. */
  PartialValue named(ExpressionNode node) {
    return pe.at(node, () -> pe.arrays().named(evaluate(node)));
  }

  /** A value to use at once, which may be a lazy array. */
  PartialValue operand(ExpressionNode node) {
    return pe.at(node, () -> evaluate(node));
  }

  /** A constant if the condition is static. */
  Operand condition(ExpressionNode node) {
    return pe.at(node, () -> truth(evaluate(node)));
  }

  Operand truth(PartialValue value) {
    PartialValue checked =
        pe.flow()
            .dispatch(
                value,
                each -> {
                  if (each.operandType() != ScalarType.BOOL) {
                    throw ValueKinds.notCondition(each.describe());
                  }
                  return each;
                });
    return Objects.requireNonNull(checked.scalar());
  }

  PartialValue evaluate(ExpressionNode wrapped) {
    return switch (HeddleNode.unwrap(wrapped)) {
      case ConstantNode node ->
          node.value() instanceof ComplexValue number
              ? ComplexOperations.constant(number)
              : new Static(node.value());
      case DefaultTypeNode node -> evaluate(node.operand()).withDefaultType();
      case ReadLocalNode node -> local(node);
      case ReadGlobalNode node -> pe.kernel().global(node);
      case OperatorNode node -> pe.scalars().operate(node.op(), operands(node.operands()));
      case ChainNode node -> chain(node, 0, operand(node.operands().getFirst()));
      case BranchNode node -> {
        Operand holds = condition(node.condition());
        pe.counters().count(node.branch(), holds);
        yield PartialValue.of(holds);
      }
      case NotNode node -> PartialValue.of(ir.apply(Op.INVERT, condition(node.operand())));
      case LogicalNode node -> logical(node);
      case ConditionalNode node ->
          choose(node.condition(), () -> value(node.then()), () -> value(node.otherwise()));
      case TupleNode node -> PartialValue.tuple(values(node.parts()));
      case RecordNode node ->
          new Compound(new PartialValue.Fields(node.names(), false), values(node.parts()));
      case MergeNode node -> pe.flow().dispatch(values(node.parts()), RecordOperations::merge);
      case MethodCallNode node -> pe.calls().evaluate(node);
      case ArrayLiteralNode node ->
          new ComplexOperations(pe, ir)
              .literal(
                  values(node.parts()),
                  leaves -> new PrivateArrays(pe, ir).literal(node.shape(), leaves));
      case FormatNode node -> pe.messages().text(values(node.parts()), node.formats());
      case MatrixProductNode node ->
          pe.flow()
              .dispatch(
                  operands(node.parts()),
                  both ->
                      new NanChecks(pe, ir)
                          .ofWhole(
                              "@",
                              both,
                              new ComplexOperations(pe, ir)
                                  .multiply(
                                      both.getFirst(),
                                      both.getLast(),
                                      (a, b) -> new ArrayReductions(pe, ir).dot("@", a, b, null))));
      case MemberNode node ->
          pe.flow().dispatch(named(node.getTarget()), target -> member(target, node.name()));
      case IndexNode node -> pe.views().read(node, named(node.target()));
      case ClosureNode node ->
          new Compound(
              node.code(),
              node.code().captures().stream()
                  .map(capture -> pe.frame().get(capture.outerSlot()))
                  .toList());
      case CallNode node -> pe.calls().evaluate(node);
      case KernelNode _ -> throw Misuse.kernelInKernel();
      default -> throw new IllegalStateException("not an expression: " + wrapped);
    };
  }

  List<PartialValue> values(List<ExpressionNode> nodes) {
    return nodes.stream().map(this::value).toList();
  }

  List<PartialValue> operands(List<ExpressionNode> nodes) {
    return nodes.stream().map(this::operand).toList();
  }

  private PartialValue local(ReadLocalNode node) {
    int slot = node.slot();
    String name = pe.frame().code().locals().get(slot);
    return assigned(
        ControlFlowBuilder.usable(pe.frame().get(slot), "`" + name + "`"), node::unassigned);
  }

  /** The value of a variable, which fails here if it has none. */
  PartialValue assigned(PartialValue value, Supplier<HeddleError> error) {
    if (value instanceof PartialValue.Unset) {
      pe.messages().check(Constant.FALSE, List.of(), _ -> error.get());
      throw new ControlFlowBuilder.Ended();
    }
    if (value instanceof PartialValue.Choice(Operand tag, SortedMap<Integer, PartialValue> cases)
        && cases.containsKey(VariableSlots.UNSET)) {
      pe.messages()
          .check(
              ir.apply(Op.NE, tag, VariableSlots.tag(VariableSlots.UNSET)),
              List.of(),
              _ -> error.get());
      SortedMap<Integer, PartialValue> set = cases.tailMap(VariableSlots.UNSET + 1);
      return set.size() == 1 ? set.firstEntry().getValue() : new PartialValue.Choice(tag, set);
    }
    return value;
  }

  /** The branch has the position of its condition. */
  PartialValue choose(
      ExpressionNode condition, Supplier<PartialValue> then, Supplier<PartialValue> otherwise) {
    Operand test = condition(condition);
    return pe.at(condition, () -> pe.flow().branch(test, then, otherwise));
  }

  private PartialValue logical(LogicalNode node) {
    Supplier<PartialValue> right = () -> PartialValue.of(condition(node.right()));
    Supplier<PartialValue> decided = () -> new Static(!node.isAnd());
    return choose(node.left(), node.isAnd() ? right : decided, node.isAnd() ? decided : right);
  }

  private PartialValue chain(ChainNode node, int index, PartialValue left) {
    PartialValue right = operand(node.operands().get(index + 1));
    PartialValue holds = pe.scalars().operate(node.ops().get(index), List.of(left, right));
    Operand test = link(holds);
    if (index == node.ops().size() - 1) {
      return PartialValue.of(test);
    }
    return pe.flow()
        .branch(
            test, () -> pe.at(node, () -> chain(node, index + 1, right)), () -> new Static(false));
  }

  /** The result of one comparison in a chain. */
  Operand link(PartialValue holds) {
    Operand test = holds.scalar();
    if (test == null) {
      throw ChainNode.chainedArrays();
    }
    return test;
  }

  PartialValue member(PartialValue target, String name) {
    if (target instanceof Compound record && record.kind() instanceof PartialValue.Fields kind) {
      PartialValue sparse =
          new LibraryForms<>(new LibraryCalls(pe, ir)).member(record, kind.names(), name);
      return sparse != null ? sparse : RecordOperations.field(record, name);
    }
    if (ComplexOperations.is(target)) {
      return new ComplexOperations(pe, ir).member((Compound) target, name);
    }
    if (!(target instanceof PartialValue.ArrayLike view)) {
      throw ValueKinds.noMember(target.describe(), name, List.of());
    }
    return switch (name) {
      case "shape" -> PartialValue.tuple(view.shape().stream().map(PartialValue::of).toList());
      case "rank" -> new Static((long) view.rank());
      case "size" -> PartialValue.of(pe.arrays().size(view));
      case "dtype" -> new Static(new TypeValue(view.type()));
      case "T" ->
          view instanceof PartialValue.Lazy lazy
              ? pe.namedArrays().subscript(lazy, PartialValue.View::transposed)
              : ((PartialValue.View) view).transposed();
      default -> throw ValueKinds.noMember(view.describe(), name, MemberNode.ARRAY_MEMBERS);
    };
  }
}
