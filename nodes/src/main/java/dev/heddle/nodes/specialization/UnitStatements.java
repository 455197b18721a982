package dev.heddle.nodes.specialization;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.SampledNode;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.base.TargetNode;
import dev.heddle.nodes.tree.index.WriteIndexNode;
import dev.heddle.nodes.tree.operator.OperationNode;
import dev.heddle.nodes.tree.statement.AssignNode;
import dev.heddle.nodes.tree.statement.EvaluateNode;
import dev.heddle.nodes.tree.statement.ExtremumNode;
import dev.heddle.nodes.tree.statement.ForNode;
import dev.heddle.nodes.tree.statement.ImportNode;
import dev.heddle.nodes.tree.statement.ReturnNode;
import dev.heddle.nodes.tree.statement.TryNode;
import dev.heddle.nodes.tree.statement.UpdateNode;
import dev.heddle.nodes.tree.statement.WhileNode;
import dev.heddle.nodes.tree.variable.UnpackNode;
import dev.heddle.nodes.tree.variable.WriteGlobalNode;
import dev.heddle.nodes.tree.variable.WriteLocalNode;
import dev.heddle.nodes.tree.variable.WriteMemberNode;
import dev.heddle.nodes.value.Sequences;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Statements of ordinary code. */
final class UnitStatements extends StatementEvaluator {
  /**
   * A loop over a longer tuple is not written out, but for the prelude's, whose results must be
   * static.
   */
  private static final int MOST_UNROLLED = 4;

  private static final Constant ZERO = Constant.i64(0);

  private final UnitEvaluator pe;
  private final IrBuilder ir;

  UnitStatements(UnitEvaluator pe, IrBuilder ir) {
    super(pe, ir);
    this.pe = pe;
    this.ir = ir;
  }

  @Override
  void evaluate(StatementNode statement) {
    UnitExpressions expressions = pe.expressions();
    switch (statement) {
      case SampledNode node -> pe.counters().sampled(() -> run(node.statement()));
      case EvaluateNode _, AssignNode _ -> scope(() -> super.evaluate(statement));
      case ExtremumNode node ->
          scope(() -> assign(node.target(), expressions.operand(node.call())));
      case UpdateNode node -> scope(() -> update(node, expressions.operand(node.value())));
      case WhileNode node -> {
        pe.note(UnitResidual.Trait.NESTS);
        repeat(node, pe.counters()::markLine);
      }
      case ForNode node ->
          scope(() -> loopOver(node, pe.references().hold(expressions.value(node.sequence()))));
      case ReturnNode node -> {
        PartialValue result =
            pe.references()
                .scope(() -> {
                  PartialValue value = pe.host().bounded(expressions.value(node.value()));
                  pe.references().retain(value);
                  return value;
                });
        pe.references().leaveFunction();
        throw pe.flow().exit(Label.Kind.RETURN, result);
      }
      case TryNode _ -> throw new Refusal("it has a `try`");
      case ImportNode _ -> throw new Refusal("it imports a file");
      default -> super.evaluate(statement);
    }
  }

  private void scope(Runnable code) {
    pe.references()
        .scope(() -> {
          code.run();
          return PartialValue.Static.NONE;
        });
  }

  @Override
  void assign(TargetNode target, PartialValue value) {
    pe.at(
        target,
        () -> {
          switch (target) {
            case WriteLocalNode node -> {
              PartialValue kept = pe.host().bounded(value);
              pe.references().replace(pe.frame().peek(node.slot()), kept);
              pe.frame().set(node.slot(), kept);
            }
            case WriteGlobalNode node -> pe.globals().assign(node, pe.host().bounded(value));
            case WriteMemberNode node -> throw node.refusal();
            case UnpackNode node -> unpack(node, pe.references().hold(value));
            default ->
                new UnitIndexing(pe, ir, ((WriteIndexNode) target).index())
                    .write((WriteIndexNode) target, value);
          }
          return PartialValue.Static.NONE;
        });
  }

  private void unpack(UnpackNode node, PartialValue value) {
    int count = node.targets().size();
    Callbacks.Fallback check =
        new Callbacks.Fallback(
                "unpacking", (values, _) -> node.checked(Objects.requireNonNull(values[0])))
            .giving(
                new Representation.Parts(
                    PartialValue.Plain.TUPLE,
                    Collections.nCopies(
                        count, new Representation.Boxed(Representation.Content.ANYTHING))));
    unpack(
        node.targets(),
        pe.host()
            .operate(
                List.of(value),
                check,
                each -> {
                  if (each.getFirst() instanceof PartialValue.Compound tuple
                      && tuple.kind() == PartialValue.Plain.TUPLE
                      && tuple.parts().size() == count) {
                    return tuple;
                  }
                  throw pe.host().fail(check, each);
                }));
  }

  private void update(UpdateNode node, PartialValue operand) {
    ExpressionNode variable = node.variable();
    if (variable == null) {
      new UnitIndexing(pe, ir, ((WriteIndexNode) node.target()).index()).update(node, operand);
      return;
    }
    pe.flow()
        .dispatch(
            pe.expressions().value(variable),
            old -> {
              Callbacks.Fallback fallback =
                  new Callbacks.Fallback(
                      "`" + node.op().spelling() + "=`",
                      (values, _) ->
                          node.updated(
                              Objects.requireNonNull(values[0]),
                              Objects.requireNonNull(values[1])));
              if (old instanceof PartialValue.View || ComplexOperations.isComplexArray(old)) {
                return pe.host()
                    .operate(
                        List.of(old, operand),
                        fallback.giving(WordLayout.of(old)),
                        both -> {
                          if (old instanceof PartialValue.View view) {
                            pe.arrays().update(view, node.op(), both.getLast());
                          } else if (both.stream().anyMatch(Callbacks::hasUnknown)) {
                            return null;
                          } else {
                            new ComplexOperations(pe, ir)
                                .update((PartialValue.Compound) old, node.op(), both.getLast());
                          }
                          return old;
                        });
              }
              boolean mayBeArray =
                  old instanceof PartialValue.Opaque opaque
                      && opaque.content() != Representation.Content.STRING;
              if (mayBeArray && node.target() instanceof WriteMemberNode member) {
                return pe.host()
                    .call(
                        new Callbacks.Fallback(
                                fallback.label(),
                                (values, stack) -> {
                                  Object result = fallback.action().apply(values, stack);
                                  if (!OperationNode.updatesInPlace(values[0])) {
                                    throw member.refusal().at(member.span());
                                  }
                                  return result;
                                })
                            .giving(WordLayout.of(old)),
                        List.of(old, operand));
              }
              assign(
                  node.target(),
                  mayBeArray
                      ? pe.host().call(fallback, List.of(old, operand))
                      : pe.arrays().stored(pe.scalars().operate(node.op(), List.of(old, operand))));
              return old;
            });
  }

  private void loopOver(ForNode node, PartialValue written) {
    pe.note(UnitResidual.Trait.NESTS);
    if (written instanceof PartialValue.Compound(Object kind, List<PartialValue> parts)
        && kind == PartialValue.Plain.TUPLE
        && (parts.size() <= MOST_UNROLLED || ir.site().fromPrelude())) {
      pe.flow()
          .block(
              Label.Kind.BREAK,
              () -> {
                parts.forEach(part -> iterate(node, () -> part));
                countTest(node, Constant.FALSE);
              });
      return;
    }
    Callbacks.Fallback check =
        new Callbacks.Fallback(
            "`for`", (values, _) -> node.items(Objects.requireNonNull(values[0])));
    PartialValue sequence =
        pe.at(
            node.sequence(),
            () ->
                pe.host()
                    .operate(
                        List.of(written),
                        check,
                        each -> {
                          if (each.getFirst() instanceof PartialValue.View
                              || RecordOperations.hasRows(each.getFirst())
                              || each.getFirst()
                                  instanceof PartialValue.Compound(PartialValue.Plain _, var _)) {
                            return each.getFirst();
                          }
                          throw pe.host().fail(check, each);
                        }));
    count(node, sequence, ZERO, _ -> {});
  }

  /**
   * Runs over a sequence from item number {@code first} on. {@code top} is emitted before each
   * iteration, and gets that item's number.
   */
  void count(ForNode node, PartialValue sequence, Operand first, Consumer<Operand> top) {
    Callbacks.Fallback length =
        new Callbacks.Fallback(
                "the length of a `for` loop",
                (values, _) -> Sequences.count(Objects.requireNonNull(values[0])))
            .giving(new Representation.Scalar(ScalarType.I64));
    Callbacks.Fallback item =
        new Callbacks.Fallback(
            "the item of a `for` loop",
            (values, _) ->
                Sequences.item(
                    Objects.requireNonNull(values[0]), (Long) Objects.requireNonNull(values[1])));
    Operand count =
        Objects.requireNonNull(
            pe.at(
                    node.sequence(),
                    () ->
                        pe.references()
                            .scope(() ->
                                pe.host()
                                    .operate(
                                        List.of(sequence),
                                        length,
                                        each -> lengthOf(each.getFirst()))))
                .scalar());
    pe.flow()
        .countedLoop(
            node,
            sequence,
            ir.apply(Op.SUB, count, first),
            () -> {
              countTest(node, Constant.FALSE);
              return leaveLoop();
            },
            counter -> {
              Operand number = ir.apply(Op.ADD, first, counter);
              top.accept(number);
              pe.counters().markLine();
              iterate(
                  node,
                  () ->
                      pe.at(
                          node.sequence(),
                          () ->
                              pe.host()
                                  .operate(
                                      List.of(sequence, PartialValue.of(number)),
                                      item,
                                      each -> itemOf(each.getFirst(), number))));
            });
  }

  private @Nullable PartialValue lengthOf(PartialValue sequence) {
    if (sequence
        instanceof PartialValue.Compound(PartialValue.Plain kind, List<PartialValue> parts)) {
      if (kind == PartialValue.Plain.TUPLE) {
        return new PartialValue.Static((long) parts.size());
      }
      // A count of 2^63 or more reads as negative. No loop gets that far.
      Operand count = Objects.requireNonNull(parts.get(1).scalar());
      return PartialValue.of(
          ir.select(ir.apply(Op.LT, count, ZERO), Constant.i64(Long.MAX_VALUE), count));
    }
    if (sequence instanceof PartialValue.Compound table) {
      return PartialValue.of(RecordOperations.length(table));
    }
    return sequence instanceof PartialValue.View view
        ? PartialValue.of(view.shape().getFirst())
        : null;
  }

  private @Nullable PartialValue itemOf(PartialValue sequence, Operand number) {
    if (sequence
        instanceof PartialValue.Compound(PartialValue.Plain kind, List<PartialValue> parts)) {
      if (kind == PartialValue.Plain.TUPLE) {
        return parts.isEmpty()
            ? PartialValue.Static.NONE
            : pe.views().pick(parts, number, 0, parts.size());
      }
      return new PartialValue.Dynamic(
          ir.apply(
              Op.ADD,
              Objects.requireNonNull(parts.getFirst().scalar()),
              ir.apply(Op.MUL, number, Objects.requireNonNull(parts.getLast().scalar()))));
    }
    return Callbacks.hasUnknown(sequence) ? null : pe.views().item(sequence, number);
  }

  private void iterate(ForNode node, Supplier<PartialValue> item) {
    scope(() -> assign(node.variable(), item.get()));
    countTest(node, Constant.TRUE);
    iterate(node.body());
  }
}
