package dev.heddle.nodes.specialization;

import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.names.Misuse;
import dev.heddle.language.scalar.Op;
import dev.heddle.nodes.specialization.PartialValue.Compound;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.HeddleNode;
import dev.heddle.nodes.tree.base.SampledNode;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.base.TargetNode;
import dev.heddle.nodes.tree.call.CallNode;
import dev.heddle.nodes.tree.coverage.CountedNode;
import dev.heddle.nodes.tree.coverage.FileCounts;
import dev.heddle.nodes.tree.index.IndexNode;
import dev.heddle.nodes.tree.index.WriteIndexNode;
import dev.heddle.nodes.tree.statement.AssignNode;
import dev.heddle.nodes.tree.statement.BlockNode;
import dev.heddle.nodes.tree.statement.EvaluateNode;
import dev.heddle.nodes.tree.statement.ExtremumNode;
import dev.heddle.nodes.tree.statement.ForNode;
import dev.heddle.nodes.tree.statement.IfNode;
import dev.heddle.nodes.tree.statement.JumpNode;
import dev.heddle.nodes.tree.statement.ReturnNode;
import dev.heddle.nodes.tree.statement.TryNode;
import dev.heddle.nodes.tree.statement.UpdateNode;
import dev.heddle.nodes.tree.statement.WhileNode;
import dev.heddle.nodes.tree.variable.UnpackNode;
import dev.heddle.nodes.tree.variable.WriteLocalNode;
import dev.heddle.nodes.tree.variable.WriteMemberNode;
import dev.heddle.nodes.value.ScalarFunction;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Evaluates statement nodes. */
class StatementEvaluator {
  private final PartialEvaluator pe;
  private final IrBuilder ir;

  StatementEvaluator(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  /** Gives none, so that a statement can be an arm of a branch. */
  PartialValue run(StatementNode node) {
    return pe.at(
        node,
        () -> {
          evaluate(node);
          return PartialValue.Static.NONE;
        });
  }

  void evaluate(StatementNode wrapped) {
    ExpressionEvaluator expressions = pe.expressions();
    Node statement = HeddleNode.unwrap(wrapped);
    if (!(statement instanceof BlockNode
        || statement instanceof CountedNode
        || statement instanceof SampledNode)) {
      pe.frame().mark();
    }
    switch (statement) {
      case BlockNode node -> node.statements().forEach(this::run);
      case CountedNode node -> {
        pe.counters().count(node.counter());
        run(node.statement());
      }
      case SampledNode node -> run(node.statement());
      case EvaluateNode node -> expressions.operand(node.expression());
      case AssignNode node ->
          assign(
              node.target(),
              switch (node.target()) {
                case WriteIndexNode _ -> expressions.operand(node.value());
                case WriteLocalNode _ -> expressions.named(node.value());
                default -> expressions.value(node.value());
              });
      case UpdateNode node -> update(node, expressions.operand(node.value()));
      case ExtremumNode node -> extremum(node);
      case IfNode node ->
          expressions.choose(node.condition(), () -> run(node.then()), () -> run(node.otherwise()));
      case WhileNode node -> repeat(node, () -> {});
      case ForNode node -> forEach(node, expressions.named(node.sequence()));
      case TryNode _ -> throw Misuse.tryInKernel();
      case JumpNode node ->
          throw pe.flow()
              .exit(
                  node.isBreak() ? Label.Kind.BREAK : Label.Kind.CONTINUE,
                  PartialValue.Static.NONE);
      case ReturnNode node ->
          throw pe.flow()
              .exit(
                  pe.frame().isOutermost() ? Label.Kind.FINISH : Label.Kind.RETURN,
                  expressions.value(node.value()));
      default -> throw new IllegalStateException("not a statement of a function: " + wrapped);
    }
  }

  void assign(TargetNode target, PartialValue value) {
    pe.at(
        target,
        () -> {
          switch (target) {
            case WriteLocalNode node -> assignLocal(node.slot(), value);
            case UnpackNode node -> unpack(node.targets(), value);
            case WriteIndexNode node -> change(node, null, value);
            case WriteMemberNode node -> throw node.refusal();
            default -> throw new IllegalStateException("not a target in a function: " + target);
          }
          return PartialValue.Static.NONE;
        });
  }

  private void assignLocal(int slot, PartialValue value) {
    if (pe.frame().isOutermost() && pe.kernel().inputs().isArrayParameter(slot)) {
      throw Misuse.assignsArrayParameter(pe.frame().code().locals().get(slot));
    }
    pe.frame().set(slot, value);
  }

  void unpack(List<TargetNode> targets, PartialValue value) {
    if (value instanceof Compound(Object kind, List<PartialValue> parts)
        && kind == PartialValue.Plain.TUPLE) {
      if (parts.size() != targets.size()) {
        throw ValueKinds.cannotUnpack(ValueKinds.tuple(parts.size()), targets.size());
      }
      for (int i = 0; i < parts.size(); i++) {
        assign(targets.get(i), parts.get(i));
      }
    } else {
      throw ValueKinds.cannotUnpack(value.describe(), targets.size());
    }
  }

  private void change(WriteIndexNode node, @Nullable Op op, PartialValue value) {
    pe.views().change(node.index(), pe.expressions().value(node.index().target()), op, value);
  }

  private void update(UpdateNode node, PartialValue operand) {
    ExpressionNode variable = node.variable();
    if (variable == null) {
      change((WriteIndexNode) node.target(), node.op(), operand);
      return;
    }
    PartialValue old = pe.expressions().value(variable);
    if (old instanceof View view) {
      pe.arrays().update(view, node.op(), operand);
    } else if (ComplexOperations.isComplexArray(old)) {
      new ComplexOperations(pe, ir).update((Compound) old, node.op(), operand);
    } else {
      assign(
          node.target(),
          pe.arrays().stored(pe.scalars().operate(node.op(), List.of(old, operand))));
    }
  }

  private void extremum(ExtremumNode node) {
    CallNode call = node.call();
    IndexNode element = node.element();
    PartialValue callee = pe.expressions().value(call.callee());
    PartialValue container = pe.expressions().value(element.target());
    if (container instanceof View view && MemoryOperations.accumulation(view) != null) {
      View place = pe.at(element, () -> pe.views().place(element, view));
      boolean isMin = callee.equals(new PartialValue.Static(new ScalarFunction(Op.MIN)));
      boolean isMax = callee.equals(new PartialValue.Static(new ScalarFunction(Op.MAX)));
      pe.arrays()
          .accumulate(
              place,
              isMin ? Access.MIN : isMax ? Access.MAX : null,
              false,
              pe.expressions().operand(call.argument(1)));
    } else {
      List<PartialValue> arguments =
          List.of(
              pe.at(element, () -> pe.views().read(element, container)),
              pe.expressions().operand(call.argument(1)));
      assign(node.target(), pe.at(call, () -> pe.calls().invoke(callee, arguments, List.of())));
    }
  }

  /** {@code top} is emitted before each test of the condition. */
  void repeat(WhileNode node, Runnable top) {
    pe.flow()
        .loop(
            node,
            () -> {
              top.run();
              pe.expressions()
                  .choose(node.condition(), () -> PartialValue.Static.NONE, this::leaveLoop);
              iterate(node.body());
            });
  }

  void forEach(ForNode node, PartialValue sequence) {
    if (sequence instanceof Compound(PartialValue.Plain kind, List<PartialValue> parts)
        && kind == PartialValue.Plain.TUPLE) {
      pe.flow()
          .block(
              Label.Kind.BREAK,
              () -> {
                parts.forEach(part -> iterate(node, part));
                countTest(node, Constant.FALSE);
              });
    } else if (sequence instanceof Compound(PartialValue.Plain _, List<PartialValue> parts)) {
      List<Operand> range =
          parts.stream().map(part -> Objects.requireNonNull(part.scalar())).toList();
      // A count of 2^63 or more reads as negative. No loop gets that far.
      Operand count =
          ir.select(
              ir.apply(Op.LT, range.get(1), Constant.i64(0)),
              Constant.i64(Long.MAX_VALUE),
              range.get(1));
      count(
          node,
          sequence,
          count,
          k ->
              new PartialValue.Dynamic(
                  ir.apply(Op.ADD, range.get(0), ir.apply(Op.MUL, k, range.get(2)))));
    } else if (sequence instanceof PartialValue.ArrayLike array) {
      count(node, sequence, array.shape().getFirst(), k -> pe.views().item(array, k));
    } else if (sequence instanceof Compound table && RecordOperations.hasRows(table)) {
      count(node, sequence, RecordOperations.length(table), k -> pe.views().item(table, k));
    } else {
      pe.at(
          node.sequence(),
          () ->
              pe.flow()
                  .dispatch(
                      sequence,
                      each -> {
                        throw ForNode.notSequence(each.describe());
                      }));
    }
  }

  private void count(
      ForNode node, PartialValue sequence, Operand count, Function<Operand, PartialValue> item) {
    Supplier<PartialValue> finish =
        () -> {
          countTest(node, Constant.FALSE);
          return leaveLoop();
        };
    pe.flow()
        .countedLoop(
            node,
            sequence,
            count,
            () -> pe.at(node.sequence(), finish),
            counter ->
                iterate(node, pe.at(node.sequence(), () -> item.apply(ir.snapshot(counter)))));
  }

  void countTest(ForNode node, Constant taken) {
    FileCounts.Branch test = node.iterations();
    if (test != null) {
      pe.counters().count(test, taken);
    }
  }

  private void iterate(ForNode node, PartialValue item) {
    countTest(node, Constant.TRUE);
    assign(node.variable(), item);
    iterate(node.body());
  }

  void iterate(StatementNode body) {
    pe.flow().block(Label.Kind.CONTINUE, () -> run(body));
  }

  PartialValue leaveLoop() {
    throw pe.flow().exit(Label.Kind.BREAK, PartialValue.Static.NONE);
  }
}
