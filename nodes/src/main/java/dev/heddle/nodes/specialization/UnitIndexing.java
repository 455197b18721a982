package dev.heddle.nodes.specialization;

import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Site;
import dev.heddle.language.scalar.Op;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.index.IndexNode;
import dev.heddle.nodes.tree.index.SubscriptsNode;
import dev.heddle.nodes.tree.index.WriteIndexNode;
import dev.heddle.nodes.tree.statement.UpdateNode;
import dev.heddle.nodes.value.None;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code target[subscripts]} in ordinary code, to read, to assign or to update. */
final class UnitIndexing {
  private final UnitEvaluator pe;
  private final IrBuilder ir;
  private final IndexNode node;
  private final SubscriptsNode subscripts;
  private final int count;

  /** The target, each part of the subscripts, and the group. Those left out are unset. */
  private final List<PartialValue> operands = new ArrayList<>();

  /** Evaluates the operands. */
  UnitIndexing(UnitEvaluator pe, IrBuilder ir, IndexNode node) {
    this.pe = pe;
    this.ir = ir;
    this.node = node;
    subscripts = node.subscripts();
    count = SubscriptsNode.PARTS * subscripts.count();
    operands.add(pe.expressions().value(node.target()));
    for (int i = 0; i <= count; i++) {
      ExpressionNode part = i < count ? subscripts.part(i) : node.group();
      operands.add(part == null ? new PartialValue.Unset() : pe.expressions().value(part));
    }
  }

  private List<@Nullable PartialValue> parts(List<PartialValue> typed) {
    return typed.subList(1, 1 + count).stream()
        .<@Nullable PartialValue>map(part -> part instanceof PartialValue.Unset ? null : part)
        .toList();
  }

  /** Null unless an array is indexed with a mask or with indices. */
  private @Nullable UnitSelection selection(List<PartialValue> typed) {
    return typed.getFirst() instanceof PartialValue.View array
            && ViewOperations.selector(node, parts(typed)) instanceof PartialValue.View selector
        ? new UnitSelection(
            pe, ir, array, selector, subscripts, reading(), typed.subList(0, operands.size()))
        : null;
  }

  private Callbacks.Fallback reading() {
    IndexNode index = node;
    int parts = count;
    return new Callbacks.Fallback(
        "indexing",
        (values, _) ->
            index.apply(
                Objects.requireNonNull(values[0]),
                Arrays.copyOfRange(values, 1, 1 + parts),
                values[1 + parts]),
        typed ->
            typed.getFirst() instanceof PartialValue.Opaque box
                    && box.content() == Representation.Content.KERNEL
                ? WordLayout.of(box)
                : pe.host().onForeign(typed));
  }

  PartialValue read() {
    return pe.host()
        .operate(
            operands,
            reading(),
            typed -> {
              if (node.hasGroup() || ViewOperations.mixesArrays(node, parts(typed))) {
                return null;
              }
              UnitSelection selection = selection(typed);
              return selection != null
                  ? selection.read()
                  : switch (typed.getFirst()) {
                    case PartialValue.View view ->
                        pe.views().valueOf(pe.views().subscript(view, subscripts, parts(typed)));
                    case PartialValue.Compound tuple
                        when tuple.kind() == PartialValue.Plain.TUPLE ->
                        pe.views().ofTuple(tuple.parts(), subscripts, parts(typed));
                    case PartialValue.Compound whole
                        when whole.kind() instanceof PartialValue.Fields
                            || ComplexOperations.isComplexArray(whole) ->
                        ViewOperations.selector(node, parts(typed)) instanceof PartialValue.View
                                || (ComplexOperations.is(whole) && Callbacks.hasUnknown(whole))
                            ? null
                            : pe.views().read(node, whole, parts(typed));
                    default -> throw pe.host().fail(reading(), typed);
                  };
            });
  }

  void write(WriteIndexNode target, PartialValue value) {
    int parts = count;
    change(
        "assigning to an element",
        value,
        (values, _) -> {
          target.write(
              Objects.requireNonNull(values[0]),
              Arrays.copyOfRange(values, 1, 1 + parts),
              Objects.requireNonNull(values[parts + 2]));
          return None.VALUE;
        },
        null);
  }

  void update(UpdateNode update, PartialValue value) {
    int parts = count;
    change(
        "updating an element",
        value,
        (values, _) -> {
          ((WriteIndexNode) update.target())
              .update(
                  Objects.requireNonNull(values[0]),
                  Arrays.copyOfRange(values, 1, 1 + parts),
                  update.operation(),
                  Objects.requireNonNull(values[parts + 2]));
          return None.VALUE;
        },
        update.op());
  }

  private void change(String label, PartialValue value, Request.Action action, @Nullable Op op) {
    Callbacks.Fallback fallback =
        new Callbacks.Fallback(
            label,
            action,
            typed -> {
              pe.host().onForeign(typed);
              return Representation.NONE;
            });
    pe.host()
        .operate(
            Stream.concat(operands.stream(), Stream.of(value)).toList(),
            fallback,
            typed -> {
              if (node.hasGroup()) {
                throw pe.host().fail(fallback, typed);
              }
              if (ViewOperations.mixesArrays(node, parts(typed))) {
                return null;
              }
              if (!RecordOperations.changesPart(node, typed.getFirst())
                  && !ComplexOperations.is(typed.getFirst())) {
                return change(typed, fallback, op);
              }
              if (Callbacks.hasUnknown(typed.getFirst())
                  || Callbacks.hasUnknown(typed.getLast())
                  || ViewOperations.selector(node, parts(typed)) instanceof PartialValue.View) {
                return null;
              }
              if (node.field() == null && ComplexOperations.is(typed.getFirst())) {
                return change(typed, fallback, op);
              }
              RecordOperations.change(
                  pe,
                  node,
                  typed.getFirst(),
                  parts(typed),
                  op,
                  typed.getLast(),
                  (column, cell) -> change(replaced(typed, column, cell), fallback, op));
              return PartialValue.Static.NONE;
            });
  }

  private static List<PartialValue> replaced(
      List<PartialValue> operands, PartialValue target, PartialValue value) {
    List<PartialValue> others = new ArrayList<>(operands);
    others.set(0, target);
    others.set(operands.size() - 1, value);
    return others;
  }

  private @Nullable PartialValue change(
      List<PartialValue> typed, Callbacks.Fallback fallback, @Nullable Op op) {
    if (typed.getFirst() instanceof PartialValue.Compound whole
        && ComplexOperations.isComplexArray(whole)) {
      return new ComplexOperations(pe, ir)
          .change(
              whole,
              op,
              typed.getLast(),
              () -> pe.at(node, () -> pe.views().read(node, whole, parts(typed))),
              (part, how, operand) -> change(replaced(typed, part, operand), fallback, how));
    }
    if (!(typed.getFirst() instanceof PartialValue.View array)) {
      throw pe.host().fail(fallback, typed);
    }
    // An error must reach the attempt, so that the interpreter gives it its position.
    Site outer = ir.moveTo(pe.frame().siteOf(node));
    try {
      UnitSelection selection = selection(typed);
      if (selection != null) {
        return selection.change(op, outer, typed.getLast(), () -> pe.host().call(fallback, typed));
      }
      PartialValue.View place = pe.views().subscript(array, subscripts, parts(typed));
      if (op == null) {
        pe.arrays().assign(place, typed.getLast());
      } else {
        ir.moveTo(outer);
        pe.arrays().update(place, op, typed.getLast());
      }
      return PartialValue.Static.NONE;
    } finally {
      ir.moveTo(outer);
    }
  }
}
