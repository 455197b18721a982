package dev.heddle.nodes.specialization;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.array.Slice;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.names.Misuse;
import dev.heddle.language.scalar.NumberText;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.specialization.PartialValue.Compound;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.index.IndexNode;
import dev.heddle.nodes.tree.index.IndexPlan;
import dev.heddle.nodes.tree.index.MixedIndexing;
import dev.heddle.nodes.tree.index.SubscriptsNode;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Indexes and slices arrays and tuples, as {@link SubscriptsNode} does, with the checks in IR. */
final class ViewOperations {
  private static final Constant ZERO = Constant.i64(0);
  private static final Constant ONE = Constant.i64(1);

  private final PartialEvaluator pe;
  private final IrBuilder ir;

  ViewOperations(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  PartialValue read(IndexNode node, PartialValue container) {
    if (container instanceof PartialValue.Static(KernelValue _)) {
      throw Misuse.launchInKernel();
    }
    return read(node, container, parts(node));
  }

  PartialValue read(IndexNode node, PartialValue container, List<@Nullable PartialValue> parts) {
    return pe.flow()
        .dispatch(
            container,
            each ->
                switch (each) {
                  case Compound array when ComplexOperations.isComplexArray(array) ->
                      ComplexOperations.map(array, part -> read(node, part, parts));
                  case PartialValue.Lazy array when mixesArrays(node, parts) ->
                      read(node, pe.arrays().stored(array), parts);
                  case PartialValue.Lazy array ->
                      pe.namedArrays()
                          .subscript(array, view -> subscript(view, node.subscripts(), parts));
                  case Compound(PartialValue.Fields _, var _) ->
                      RecordOperations.read(
                          node,
                          (Compound) each,
                          parts,
                          column -> pe.arrays().stored(read(node, column, parts)));
                  case View view
                      when selector(node, parts) instanceof PartialValue.ArrayLike indices ->
                      new IndexArrays(pe, ir, view, node.subscripts(), indices).read();
                  case View view when mixesArrays(node, parts) -> mixed(node, view, parts).read();
                  case View view -> valueOf(subscript(view, node.subscripts(), parts));
                  case Compound(Object kind, List<PartialValue> elements)
                      when kind == PartialValue.Plain.TUPLE ->
                      ofTuple(elements, node.subscripts(), parts);
                  default -> throw ValueKinds.cannotBe(each.describe(), "indexed");
                });
  }

  /** The selected memory, of rank 0 for one element. */
  View place(IndexNode node, PartialValue container) {
    return place(node, container, parts(node));
  }

  /** Assigns to what the node selects, or with an {@code op} updates it. */
  void change(IndexNode node, PartialValue container, @Nullable Op op, PartialValue value) {
    List<@Nullable PartialValue> parts = pe.at(node, () -> parts(node));
    if (RecordOperations.changesPart(node, container)) {
      RecordOperations.change(
          pe,
          node,
          container,
          parts,
          op,
          value,
          (column, cell) -> change(node, column, parts, op, cell));
    } else {
      change(node, container, parts, op, value);
    }
  }

  private void change(
      IndexNode node,
      PartialValue container,
      List<@Nullable PartialValue> parts,
      @Nullable Op op,
      PartialValue value) {
    if (ComplexOperations.isComplexArray(container)) {
      new ComplexOperations(pe, ir)
          .change(
              (Compound) container,
              op,
              value,
              () -> pe.at(node, () -> read(node, container, parts)),
              (part, how, operand) -> change(node, part, parts, how, operand));
      return;
    }
    Consumer<View> change =
        op == null
            ? view -> pe.arrays().assign(view, value)
            : view -> pe.arrays().update(view, op, value);
    if (container instanceof View view
        && selector(node, parts) instanceof PartialValue.ArrayLike indices) {
      pe.at(node, () -> new IndexArrays(pe, ir, view, node.subscripts(), indices))
          .change(op != null, change);
    } else if (container instanceof View view && mixesArrays(node, parts)) {
      MixedIndexing<PartialValue> indexing = pe.at(node, () -> mixed(node, view, parts));
      indexing.write(
          op == null ? value : pe.scalars().operate(op, List.of(indexing.read(), value)));
    } else {
      change.accept(pe.at(node, () -> place(node, container, parts)));
    }
  }

  /** Item number {@code position} of an array or a table, which is known to have it. */
  PartialValue item(PartialValue sequence, Operand position) {
    return switch (sequence) {
      case Compound array when ComplexOperations.is(array) ->
          ComplexOperations.map(array, part -> item(part, position));
      case Compound table ->
          RecordOperations.rows(table, null, false, column -> item(column, position));
      case PartialValue.Lazy array ->
          pe.arrays().named(pe.namedArrays().subscript(array, view -> select(view, 0, position)));
      default -> valueOf(select((View) sequence, 0, position));
    };
  }

  /** Whether an array is among several subscripts. */
  static boolean mixesArrays(IndexNode node, List<@Nullable PartialValue> parts) {
    int count = node.subscripts().count();
    return count > 1
        && IntStream.range(0, count)
            .anyMatch(i ->
                !node.subscripts().isSlice(i)
                    && parts.get(SubscriptsNode.PARTS * i) instanceof PartialValue.ArrayLike);
  }

  private MixedIndexing<PartialValue> mixed(
      IndexNode node, View array, List<@Nullable PartialValue> parts) {
    IntFunction<PartialValue> indices =
        i -> Objects.requireNonNull(parts.get(SubscriptsNode.PARTS * i));
    IndexPlan plan =
        IndexPlan.of(
            node.subscripts(),
            array.rank(),
            i -> {
              if (!(indices.apply(i) instanceof PartialValue.ArrayLike index)) {
                return IndexPlan.NO_ARRAY;
              }
              IndexArrays.checkType(index.type());
              return 1;
            });
    return new MixedIndexing<>(
        new LibraryCalls(pe, ir),
        node.subscripts(),
        plan,
        array,
        view(array, node.subscripts(), parts, plan),
        indices);
  }

  static @Nullable PartialValue selector(IndexNode node, List<@Nullable PartialValue> parts) {
    return node.subscripts().count() == 1 && !node.subscripts().isSlice(0)
        ? parts.getFirst()
        : null;
  }

  private View place(IndexNode node, PartialValue container, List<@Nullable PartialValue> parts) {
    return (View)
        pe.flow()
            .dispatch(
                container,
                each -> {
                  if (each instanceof View view) {
                    return subscript(view, node.subscripts(), parts);
                  }
                  throw IndexNode.notAssignable(each.describe());
                });
  }

  /** Loads a view of rank 0, and leaves any other as it is. */
  PartialValue valueOf(View view) {
    if (view.rank() > 0) {
      return view;
    }
    pe.memory().checkReadable(view);
    return new PartialValue.Dynamic(pe.memory().load(view, List.of()));
  }

  private List<@Nullable PartialValue> parts(IndexNode node) {
    if (node.hasGroup()) {
      throw IndexNode.strayGroup();
    }
    List<@Nullable PartialValue> parts = new ArrayList<>();
    for (int i = 0; i < SubscriptsNode.PARTS * node.subscripts().count(); i++) {
      ExpressionNode part = node.subscripts().part(i);
      parts.add(part == null ? null : pe.expressions().operand(part));
    }
    return parts;
  }

  View subscript(View array, SubscriptsNode subscripts, List<@Nullable PartialValue> parts) {

    if (subscripts.count() == array.rank()
        && IntStream.range(0, array.rank()).noneMatch(subscripts::isSlice)) {
      List<Operand> position = new ArrayList<>();
      for (int axis = 0; axis < array.rank(); axis++) {
        PartialValue index = Objects.requireNonNull(parts.get(SubscriptsNode.PARTS * axis));
        position.add(position(array, axis, subscripts, index));
      }
      return array.element(position);
    }
    return view(
        array, subscripts, parts, IndexPlan.of(subscripts, array.rank(), _ -> IndexPlan.NO_ARRAY));
  }

  private View view(
      View array, SubscriptsNode subscripts, List<@Nullable PartialValue> parts, IndexPlan plan) {
    View view = array;
    for (IndexPlan.Step step : plan.steps()) {
      int first = SubscriptsNode.PARTS * step.subscript();
      view =
          switch (subscripts.form(step.subscript())) {
            case INDEX ->
                select(
                    view,
                    step.place(),
                    position(
                        array,
                        step.subscript(),
                        step.axis(),
                        subscripts,
                        Objects.requireNonNull(parts.get(first))));
            case SLICE ->
                slice(
                    view,
                    step.place(),
                    bound(subscripts, parts, first),
                    bound(subscripts, parts, first + 1),
                    parts.get(first + 2));
            case NEW_AXIS -> view.arranged(NdArray.orderWithNewAxis(view.rank(), step.place()));
            case ELLIPSIS -> view;
          };
    }
    return view;
  }

  Operand position(View array, int axis, SubscriptsNode subscripts, PartialValue index) {
    return position(array, axis, axis, subscripts, index);
  }

  private Operand position(
      View array, int subscript, int axis, SubscriptsNode subscripts, PartialValue index) {
    Operand length = array.shape().get(axis);
    boolean fromEnd = subscripts.countsFromEnd(SubscriptsNode.PARTS * subscript);
    String subject = subscripts.subject();
    int rank = array.rank();
    PartialValue checked =
        pe.flow()
            .dispatch(
                index,
                each -> {
                  Operand written = each.scalar();
                  if (written == null || !written.type().isInteger()) {
                    throw each instanceof PartialValue.ArrayLike
                        ? SubscriptsNode.strayArray()
                        : ValueKinds.notInteger("an index", each.describe());
                  }
                  ScalarType type = written.type();
                  Operand wide = ir.convert(written, ScalarType.I64);
                  Operand position =
                      fromEnd && !wide.equals(ZERO) ? ir.apply(Op.ADD, wide, length) : wide;
                  pe.messages()
                      .checkIndex(
                          position,
                          length,
                          Stream.concat(Stream.of(written), array.shape().stream()).toList(),
                          values ->
                              Shapes.outOfBounds(
                                  NumberText.format(type, values.value()),
                                  fromEnd,
                                  axis,
                                  subject,
                                  values.values(rank)));
                  return PartialValue.of(position);
                });
    return Objects.requireNonNull(checked.scalar());
  }

  /** The view without {@code axis}, at a position that is known to be on it. */
  View select(View view, int axis, Operand position) {
    List<Operand> shape = new ArrayList<>(view.shape());
    List<Operand> strides = new ArrayList<>(view.strides());
    shape.remove(axis);
    return view.with(
        ir.apply(Op.ADD, view.offset(), ir.apply(Op.MUL, position, strides.remove(axis))),
        shape,
        strides);
  }

  /** Negative only if it is a constant that counts from the end. */
  private @Nullable Operand bound(
      SubscriptsNode subscripts, List<@Nullable PartialValue> parts, int part) {
    PartialValue value = parts.get(part);
    if (value == null) {
      return null;
    }
    Operand bound = pe.scalars().decisive(value, "a slice bound");
    if (!subscripts.countsFromEnd(part)) {
      pe.messages()
          .check(
              ir.apply(Op.GE, bound, ZERO),
              List.of(bound),
              values -> Slice.negativeBound(values.value()));
    }
    return bound;
  }

  Operand step(@Nullable PartialValue written) {
    Operand step = written == null ? ONE : pe.scalars().integer(written, "a step");
    pe.messages().check(ir.apply(Op.NE, step, ZERO), List.of(), _ -> Slice.zeroStep());
    return step;
  }

  /** {@link Slice#of} in IR. */
  private View slice(
      View view,
      int axis,
      @Nullable Operand low,
      @Nullable Operand high,
      @Nullable PartialValue writtenStep) {
    Operand size = view.shape().get(axis);
    Operand step = pe.debug().pin(step(writtenStep));
    if (low == null && high == null && step.equals(ONE)) {
      return view;
    }
    Operand forward = ir.apply(Op.GT, step, ZERO);
    Operand least = ir.select(forward, ZERO, Constant.i64(-1));
    Operand most = ir.apply(Op.ADD, size, least);
    Operand start = low == null ? ir.select(forward, least, most) : clamp(low, size, least, most);
    Operand stop = high == null ? ir.select(forward, most, least) : clamp(high, size, least, most);
    Operand fixed = staticLength(size, low, high, step);
    List<Operand> shape = new ArrayList<>(view.shape());
    List<Operand> strides = new ArrayList<>(view.strides());
    if (fixed == null
        && low != null
        && high != null
        && step.equals(ONE)
        && ir.operandsOf(high, Op.ADD).equals(List.of(low, ONE))) {
      fixed = ir.select(ir.apply(Op.LT, low, size), ONE, ZERO);
    }
    shape.set(axis, fixed != null ? fixed : count(start, stop, step));
    Operand stride = strides.set(axis, ir.apply(Op.MUL, strides.get(axis), step));
    return view.with(
        ir.apply(Op.ADD, view.offset(), ir.apply(Op.MUL, start, stride)), shape, strides);
  }

  private Operand clamp(Operand bound, Operand size, Operand least, Operand most) {
    if (bound instanceof Constant(var _, long back) && back < 0) {
      return ir.apply(Op.MAX, ir.apply(Op.ADD, size, bound), least);
    }
    return ir.apply(Op.MIN, bound, most);
  }

  /** The length of a slice such as {@code x[1:4]}, which is the same for every long enough axis. */
  private @Nullable Operand staticLength(
      Operand size, @Nullable Operand low, @Nullable Operand high, Operand step) {
    if (low instanceof Variable
        || high instanceof Variable
        || !(step instanceof Constant(var _, long stride))
        || stride == 0) {
      return null;
    }
    Long from = low == null ? null : ((Constant) low).bits();
    Long to = high == null ? null : ((Constant) high).bits();
    long endless = 1L << 60;
    long reach =
        Stream.of(from, to)
                .mapToLong(
                    bound -> bound == null ? 0 : Math.abs(Math.clamp(bound, -endless, endless)))
                .sum()
            + 1;
    if (reach >= endless
        || Slice.of(from, to, stride, reach).length()
            != Slice.of(from, to, stride, endless).length()) {
      return null;
    }
    Long seen = pe.lengthUpTo(size, reach);
    return seen == null ? null : Constant.i64(Slice.of(from, to, stride, seen).length());
  }

  /** {@link Slice#count} in IR. */
  Operand count(Operand start, Operand stop, Operand step) {
    Operand forward = ir.apply(Op.GT, step, ZERO);
    Operand first = ir.select(forward, start, stop);
    Operand last = ir.select(forward, stop, start);
    Operand span = ir.apply(Op.SUB, ir.apply(Op.MAX, first, last), first);
    Operand stride = ir.apply(Op.ABS, step);
    if (stride.equals(ONE)) {
      return span;
    }
    Operand further =
        ir.apply(
            Op.FLOOR_DIV,
            ir.convert(ir.apply(Op.SUB, span, ONE), ScalarType.U64),
            ir.convert(stride, ScalarType.U64));
    return ir.select(
        ir.apply(Op.EQ, span, ZERO),
        ZERO,
        ir.apply(Op.ADD, ir.convert(further, ScalarType.I64), ONE));
  }

  PartialValue ofTuple(
      List<PartialValue> elements, SubscriptsNode subscripts, List<@Nullable PartialValue> parts) {
    if (subscripts.count() > 1) {
      throw Shapes.tooManyIndices(subscripts.count(), "a tuple", 1);
    }
    if (subscripts.isSlice(0)) {
      @Nullable Object[] bounds = new Object[parts.size()];
      for (int i = 0; i < bounds.length; i++) {
        PartialValue part = parts.get(i);
        bounds[i] =
            part == null ? null : pe.scalars().staticInteger(part, "a bound of a tuple's slice");
      }
      return PartialValue.tuple(subscripts.tupleSlice(elements, bounds));
    }
    Operand index = pe.scalars().decisive(Objects.requireNonNull(parts.getFirst()), "an index");
    int length = elements.size();
    if (index instanceof Constant constant) {
      return elements.get(subscripts.tuplePosition(constant.bits(), length));
    }
    Operand inside =
        ir.apply(
            Op.AND, ir.apply(Op.GE, index, ZERO), ir.apply(Op.LT, index, Constant.i64(length)));
    pe.messages()
        .check(
            length == 0 ? Constant.FALSE : inside,
            List.of(index),
            values -> ValueKinds.outsideTuple(values.value(), length));
    if (length == 0) {
      throw new ControlFlowBuilder.Ended();
    }
    return pick(elements, index, 0, length);
  }

  PartialValue pick(List<PartialValue> elements, Operand index, int from, int to) {
    if (to - from == 1) {
      return elements.get(from);
    }
    int middle = (from + to) / 2;
    return pe.flow()
        .branch(
            ir.apply(Op.LT, index, Constant.i64(middle)),
            () -> pick(elements, index, from, middle),
            () -> pick(elements, index, middle, to));
  }

  /** Whether a length is 1, or that of a slice such as {@code k:k + 1}, which may be empty. */
  boolean isAtMostOne(Operand length) {
    List<Operand> choice = ir.operandsOf(length, Op.WHERE);
    return length.equals(ONE)
        || (!choice.isEmpty() && isZeroOrOne(choice.get(1)) && isZeroOrOne(choice.get(2)));
  }

  private static boolean isZeroOrOne(Operand length) {
    return length.equals(ZERO) || length.equals(ONE);
  }
}
