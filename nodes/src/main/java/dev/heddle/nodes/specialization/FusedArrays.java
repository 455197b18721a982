package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.specialization.PartialValue.ArrayLike;
import dev.heddle.nodes.specialization.PartialValue.Fused;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Elementwise operations and assignments to views in ordinary code. Each statement becomes one
 * {@link Statement.Each}.
 */
final class FusedArrays extends ArrayOperations {
  private static final Constant ZERO = Constant.i64(0);
  private static final Constant ONE = Constant.i64(1);

  /** An expression that reads more arrays is computed in parts. */
  static final int MOST_LEAVES = 16;

  private final UnitEvaluator pe;
  private final IrBuilder ir;

  FusedArrays(UnitEvaluator pe, IrBuilder ir) {
    super(pe, ir);
    this.pe = pe;
    this.ir = ir;
  }

  @Override
  PartialValue stored(PartialValue value) {
    if (value instanceof PartialValue.Compound(PartialValue.Complex kind, List<PartialValue> parts)
        && parts.stream().anyMatch(Fused.class::isInstance)) {
      return new PartialValue.Compound(
          kind,
          interleaved(fused((ArrayLike) parts.getFirst()), fused((ArrayLike) parts.getLast())));
    }
    return value instanceof Fused array ? computed(array) : value;
  }

  private List<PartialValue> interleaved(Fused real, Fused imag) {
    List<PartialValue> parts = allocateParts(real.type(), real.shape(), false);
    fill((View) parts.getFirst(), real);
    fill((View) parts.getLast(), imag);
    return parts;
  }

  /** Those of a new complex array, which take turns in one block. */
  List<PartialValue> allocateParts(ScalarType type, List<Operand> shape, boolean isZeroed) {
    Constant two = Constant.i64(2);
    View block = pe.memory().allocate(type, List.of(ir.size(shape), two), isZeroed);
    View first = block.with(block.offset(), shape, pe.memory().rowMajorStrides(shape, two));
    return List.of(
        first, first.with(ir.apply(Op.ADD, block.offset(), ONE), first.shape(), first.strides()));
  }

  View computed(ArrayLike array) {
    return array instanceof Fused fused
        ? isCurrent(fused) ? copy(fused) : atOrigin(fused)
        : (View) array;
  }

  private boolean isCurrent(Fused array) {
    return array.origin().writes() == pe.memory().writes() || array.leaves().isEmpty();
  }

  /** Memory may have changed since the expression was reached, so it is computed back there. */
  private View atOrigin(Fused array) {
    List<Statement> here = ir.redirect(array.origin().place());
    try {
      return copy(array);
    } finally {
      ir.redirect(here);
    }
  }

  View copy(Fused array) {
    View result = pe.memory().allocate(array.type(), array.shape(), false);
    fill(result, array);
    return result;
  }

  /** The array as a way to read its elements here and now. */
  Fused fused(ArrayLike array) {
    if (array instanceof Fused fused && isCurrent(fused)) {
      return fused;
    }
    View view = computed(array);
    pe.memory().checkReadable(view);

    return expression(view.type(), view.shape(), elements -> elements.apply(view), List.of(view));
  }

  Fused expression(
      ScalarType type,
      List<Operand> shape,
      Function<Function<View, Operand>, Operand> element,
      List<View> leaves) {
    pe.note(UnitResidual.Trait.USES_ARRAYS);
    return new Fused(
        type,
        List.copyOf(shape),
        element,
        leaves,
        new PartialValue.Origin(pe.flow().placeholder(), pe.memory().writes(), 0));
  }

  Fused constant(List<Operand> shape, Operand value) {
    return expression(value.type(), shape, _ -> value, List.of());
  }

  @Override
  Fused map(ArrayLike array, Operation operation) {
    Fused source = fused(array);
    return expression(
        operation.result(),
        source.shape(),
        elements -> ir.apply(operation, source.element().apply(elements)),
        source.leaves());
  }

  Fused converted(ArrayLike array, ScalarType to) {
    return array.type() == to ? fused(array) : map(array, Operation.convert(array.type(), to));
  }

  /**
   * Prepares to emit the code of an element, at a position in a shape to which the array
   * broadcasts.
   */
  Function<List<Operand>, Operand> reader(Fused array, List<Operand> shape) {
    array.leaves().forEach(pe.memory()::checkReadable);
    Map<View, View> spread = new HashMap<>();
    array.leaves().forEach(leaf -> spread.put(leaf, broadcastTo(leaf, shape)));
    return position -> {
      Map<View, Operand> loaded = new HashMap<>();
      array
          .leaves()
          .forEach(leaf ->
              loaded.put(
                  leaf, pe.memory().load(Objects.requireNonNull(spread.get(leaf)), position)));
      return array.element().apply(leaf -> Objects.requireNonNull(loaded.get(leaf)));
    };
  }

  View broadcastTo(View view, List<Operand> shape) {
    List<Operand> strides = new ArrayList<>();
    for (int outer = 0; outer < shape.size(); outer++) {
      int axis = outer + view.rank() - shape.size();
      Operand length = axis < 0 ? ONE : view.shape().get(axis);
      strides.add(
          pe.views().isAtMostOne(length)
              ? ZERO
              : length.equals(shape.get(outer))
                  ? view.strides().get(axis)
                  : ir.select(ir.apply(Op.EQ, length, ONE), ZERO, view.strides().get(axis)));
    }
    return view.with(view.offset(), shape, strides);
  }

  /** No element of the target may be read for another. */
  void fill(View target, Fused source) {
    Function<List<Operand>, Operand> element = reader(source, target.shape());
    ir.each(
        false,
        target.shape(),
        position ->
            pe.memory()
                .store(target, position, ir.convert(element.apply(position), target.type())));
  }

  @Override
  Fused elementwise(Op op, List<PartialValue> operands) {
    for (PartialValue operand : operands) {
      if (operand instanceof View view) {
        pe.memory().checkReadable(view);
      }
    }
    List<OperandType> types = operands.stream().map(ArrayOperations::besideArray).toList();
    Operation operation = Typing.resolve(op, types);
    List<Operand> shape =
        commonShape(
            operands.stream()
                .filter(ArrayLike.class::isInstance)
                .map(array -> ((ArrayLike) array).shape())
                .toList());
    Boolean decided = Typing.decided(op, types);
    if (decided != null) {
      return constant(shape, decided ? Constant.TRUE : Constant.FALSE);
    }
    List<Fused> inputs = new ArrayList<>();
    for (int i = 0; i < operands.size(); i++) {
      ScalarType to = operation.operand(i);
      inputs.add(
          operands.get(i) instanceof ArrayLike array
              ? converted(isComputedApart(array, shape) ? computed(array) : array, to)
              : constant(List.of(), adapt(operation, i, operands.get(i), types.get(i))));
    }
    if (operation.canFail()) {
      checkSecond(operation, inputs.getLast(), shape);
    }
    return expression(
        operation.result(),
        shape,
        elements ->
            pe.scalars()
                .emit(
                    operation,
                    inputs.stream().map(input -> input.element().apply(elements)).toList()),
        inputs.stream().flatMap(input -> input.leaves().stream()).distinct().toList());
  }

  private List<Operand> commonShape(List<List<Operand>> shapes) {
    List<Operand> shape = shapes.stream().reduce(this::broadcast).orElseThrow();
    // Only a result that is larger than each operand can be too large.
    if (shape.size() > 1
        && shapes.stream().allMatch(each -> each.size() < shape.size() || each.contains(ONE))) {
      pe.memory().checkShape(shape);
    }
    return shape;
  }

  /** An expression that is broadcast would be computed again for each row. */
  private boolean isComputedApart(ArrayLike array, List<Operand> shape) {
    return array instanceof Fused fused
        && !fused.leaves().isEmpty()
        && (fused.leaves().size() > MOST_LEAVES
            || fused.rank() < shape.size()
            || IntStream.range(0, shape.size())
                .anyMatch(axis ->
                    pe.views().isAtMostOne(fused.shape().get(axis))
                        && !pe.views().isAtMostOne(shape.get(axis))));
  }

  /**
   * In a pass of its own, so that nothing is half written when a divisor or an exponent is wrong.
   */
  private void checkSecond(Operation operation, Fused second, List<Operand> shape) {
    ir.when(
        ir.apply(Op.NE, ir.size(shape), ZERO),
        () -> {
          Function<List<Operand>, Operand> element = reader(second, second.shape());
          ir.forEach(
              second.shape(),
              position -> pe.scalars().checkFailure(operation, element.apply(position)));
        });
  }

  @Override
  PartialValue write(View target, @Nullable Access form, boolean negate, PartialValue value) {
    Operand scalar = value.scalar();
    if (scalar == null && !(value instanceof ArrayLike && target.rank() > 0)) {
      throw ValueKinds.cannotStore(value.describe(), target.type());
    }
    Conversions.checkStore(
        scalar != null ? scalar.type() : ((ArrayLike) value).type(), target.type());
    if (scalar != null && target.rank() == 0) {
      pe.memory().checkWritable(target, null);
      pe.memory().store(target, List.of(), ir.convert(scalar, target.type()));
    } else {
      Fused source = scalar != null ? constant(List.of(), scalar) : fused((ArrayLike) value);
      checkAssignable(source.shape(), target.shape());
      pe.memory().checkWritable(target, null);
      store(target, source);
    }
    return PartialValue.Static.NONE;
  }

  /** As if the source were computed first. If it must be, the same loop fills a temporary. */
  private void store(View target, Fused source) {
    Operand overlaps =
        source.leaves().stream()
            .filter(leaf -> !leaf.equals(target) && !pe.memory().areApart(leaf, target))
            .map(leaf -> mayClash(broadcastTo(leaf, target.shape()), target))
            .reduce(Constant.FALSE, (a, b) -> ir.apply(Op.OR, a, b));
    if (overlaps.equals(Constant.FALSE)) {
      fill(target, source);
      return;
    }
    View destination =
        (View)
            pe.flow()
                .branch(
                    overlaps,
                    () -> pe.memory().allocate(target.type(), target.shape(), false),
                    () -> target);
    fill(destination, source);
    ir.when(
        overlaps,
        () ->
            fill(
                target,
                expression(
                    target.type(),
                    target.shape(),
                    elements -> elements.apply(destination),
                    List.of(destination))));
  }

  /**
   * For views of one shape: false only if no element of one is at another position of the other.
   */
  private Operand mayClash(View read, View target) {
    List<Operand> a = byteSpan(read);
    List<Operand> b = byteSpan(target);
    Operand meet =
        ir.apply(
            Op.AND,
            ir.apply(Op.LT, a.getFirst(), b.getLast()),
            ir.apply(Op.LT, b.getFirst(), a.getLast()));
    if (read.type().bytes() != target.type().bytes()) {
      return meet;
    }
    // Vectors with one stride interleave, as two columns do, if they start less than that apart.
    Operand distance = ir.apply(Op.ABS, ir.apply(Op.SUB, read.offset(), target.offset()));
    Operand isHarmless =
        ir.apply(
            Op.LT,
            distance,
            target.rank() == 1 ? ir.apply(Op.ABS, target.strides().getFirst()) : ONE);
    for (int axis = 0; axis < target.rank(); axis++) {
      isHarmless =
          ir.apply(
              Op.AND,
              isHarmless,
              ir.apply(Op.EQ, read.strides().get(axis), target.strides().get(axis)));
    }
    return ir.apply(Op.AND, meet, ir.apply(Op.INVERT, isHarmless));
  }

  /** The address of its lowest byte, and the one past its highest. */
  private List<Operand> byteSpan(View view) {
    Operand low = view.offset();
    Operand high = ir.apply(Op.ADD, view.offset(), ONE);
    for (int axis = 0; axis < view.rank(); axis++) {
      Operand reach =
          ir.apply(Op.MUL, view.strides().get(axis), ir.apply(Op.SUB, view.shape().get(axis), ONE));
      low = ir.apply(Op.ADD, low, ir.apply(Op.MIN, reach, ZERO));
      high = ir.apply(Op.ADD, high, ir.apply(Op.MAX, reach, ZERO));
    }
    Constant width = Constant.i64(view.type().bytes());
    return List.of(ir.apply(Op.MUL, low, width), ir.apply(Op.MUL, high, width));
  }
}
