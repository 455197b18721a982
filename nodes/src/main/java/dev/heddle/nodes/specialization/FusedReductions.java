package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Subscript;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.array.Products;
import dev.heddle.nodes.library.array.Reductions;
import dev.heddle.nodes.specialization.PartialValue.ArrayLike;
import dev.heddle.nodes.specialization.PartialValue.Fused;
import dev.heddle.nodes.specialization.PartialValue.View;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reductions and products in ordinary code, as {@link Reductions} and {@link Products} define them.
 */
final class FusedReductions {
  private static final Constant ZERO = Constant.i64(0);

  private final UnitEvaluator pe;
  private final IrBuilder ir;
  private final FusedArrays arrays;

  FusedReductions(UnitEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
    arrays = pe.arrays();
  }

  PartialValue reduce(Reduction reduction, ArrayLike array, @Nullable PartialValue axisArgument) {
    int axis =
        axisArgument == null
            ? 0
            : Shapes.axis(pe.scalars().staticInteger(axisArgument, "an axis"), array.rank());
    boolean isWhole = axisArgument == null || array.rank() == 1;
    Operand count = isWhole ? ir.size(array.shape()) : array.shape().get(axis);
    if (reduction.needsElements()) {
      pe.messages().check(ir.apply(Op.NE, count, ZERO), List.of(), _ -> reduction.emptyError());
    }
    Fused source = arrays.converted(array, reduction.working(array.type()));
    ScalarType type = reduction.result(array.type());
    if (!isWhole
        && !reduction.givesPosition()
        && count instanceof Constant(var _, long length)
        && length >= 1
        && length <= Reductions.LONGEST_WRITTEN_OUT
        && length * source.leaves().size() <= FusedArrays.MOST_LEAVES) {
      return arrays.converted(writtenOut(reduction, source, axis, (int) length), type);
    }
    Function<List<Operand>, Operand> element = arrays.reader(source, source.shape());
    if (isWhole) {
      return new PartialValue.Dynamic(
          ir.convert(line(reduction, source.type(), source.shape(), count, element), type));
    }
    return tabulate(
        type,
        without(source.shape(), axis),
        position ->
            line(
                reduction,
                source.type(),
                List.of(count),
                count,
                along -> {
                  List<Operand> full = new ArrayList<>(position);
                  full.add(axis, along.getFirst());
                  return element.apply(full);
                }));
  }

  private Fused writtenOut(Reduction reduction, Fused source, int axis, int count) {
    List<Map<View, View>> parts = new ArrayList<>();
    for (int k = 0; k < count; k++) {
      parts.add(new LinkedHashMap<>());
      for (View leaf : source.leaves()) {
        View spread = arrays.broadcastTo(leaf, source.shape());
        Operand offset =
            ir.apply(
                Op.ADD,
                spread.offset(),
                ir.apply(Op.MUL, Constant.i64(k), spread.strides().get(axis)));
        parts
            .getLast()
            .put(
                leaf,
                spread.with(
                    offset, without(spread.shape(), axis), stridesAcross(spread, axis, count)));
      }
    }
    ScalarType type = source.type();
    return arrays.expression(
        type,
        without(source.shape(), axis),
        elements -> {
          Operand total = new Constant(type, reduction.identity(type));
          for (Map<View, View> part : parts) {
            total =
                ir.apply(
                    reduction.combiner(),
                    total,
                    source
                        .element()
                        .apply(leaf -> elements.apply(Objects.requireNonNull(part.get(leaf)))));
          }
          return reduction == Reduction.MEAN
              ? ir.apply(Op.DIV, total, ir.convert(Constant.i64(count), type))
              : total;
        },
        parts.stream().flatMap(part -> part.values().stream()).distinct().toList());
  }

  /** Short rows mostly follow each other, and saying so gets that case vector code. */
  private List<Operand> stridesAcross(View view, int axis, int count) {
    List<Operand> strides = without(view.strides(), axis);
    if (axis == view.rank() - 1 && view.strides().getLast().equals(Constant.i64(1))) {
      Constant dense = Constant.i64(count);
      Operand last = strides.removeLast();
      strides.add(ir.select(ir.apply(Op.EQ, last, dense), dense, last));
    }
    return strides;
  }

  private static List<Operand> without(List<Operand> values, int axis) {
    List<Operand> rest = new ArrayList<>(values);
    rest.remove(axis);
    return rest;
  }

  private View tabulate(
      ScalarType type, List<Operand> shape, Function<List<Operand>, Operand> element) {
    View result = pe.memory().allocate(type, shape, false);
    ir.each(
        false,
        shape,
        position -> pe.memory().store(result, position, ir.convert(element.apply(position), type)));
    return result;
  }

  private Operand line(
      Reduction reduction,
      ScalarType type,
      List<Operand> shape,
      Operand count,
      Function<List<Operand>, Operand> element) {
    if (reduction == Reduction.MEAN) {
      return ir.apply(
          Op.DIV, line(Reduction.SUM, type, shape, count, element), ir.convert(count, type));
    }
    if (!reduction.givesPosition()) {
      return ir.reduce(reduction, Statement.Reduce.Extent.LINE, type, shape, element);
    }
    // The extreme, which is NaN if an element is, and then the first position that has it.
    Operand best =
        line(
            reduction == Reduction.ARGMIN ? Reduction.MIN : Reduction.MAX,
            type,
            shape,
            count,
            element);
    List<Operand> strides = pe.memory().rowMajorStrides(shape, Constant.i64(1));
    return line(
        Reduction.MIN,
        ScalarType.I64,
        shape,
        count,
        position -> {
          Operand value = element.apply(position);
          Operand number =
              ir.flatten(
                  ZERO,
                  IntStream.range(0, shape.size())
                      .mapToObj(axis -> new Subscript(position.get(axis), strides.get(axis)))
                      .toList());
          return ir.select(
              ir.apply(Op.OR, ir.apply(Op.EQ, value, best), ir.apply(Op.NE, value, value)),
              number,
              Constant.i64(Long.MAX_VALUE));
        });
  }

  /** {@code dot} and {@code @}. */
  PartialValue dot(
      String spelling, PartialValue left, PartialValue right, @Nullable ScalarType dtype) {
    if (!(left instanceof ArrayLike first && right instanceof ArrayLike second)) {
      throw Typing.misfit(spelling, List.of(left.describe(), right.describe()));
    }
    ScalarType result =
        Products.type(spelling, first.type(), first.rank(), second.type(), second.rank(), dtype);
    PartialValue product =
        product(
            spelling,
            result.computedIn(),
            pe.arrays().factor(first, result),
            pe.arrays().factor(second, result));
    return result.isHalf() ? pe.arrays().named(pe.scalars().convert(product, result)) : product;
  }

  private PartialValue product(
      String spelling, ScalarType type, ArrayLike first, ArrayLike second) {
    pe.messages()
        .checkShapes(
            ir.apply(Op.EQ, first.shape().getLast(), second.shape().getFirst()),
            first.shape(),
            second.shape(),
            (x, y) -> Products.misaligned(spelling, x, y));
    Operand inner =
        first.shape().getLast() instanceof Constant
            ? first.shape().getLast()
            : second.shape().getFirst();
    if (first.rank() + second.rank() == 2) {
      List<Operand> shape = List.of(inner);
      Function<List<Operand>, Operand> x = arrays.reader(arrays.converted(first, type), shape);
      Function<List<Operand>, Operand> y = arrays.reader(arrays.converted(second, type), shape);
      return new PartialValue.Dynamic(
          line(Reduction.SUM, type, shape, inner, k -> ir.apply(Op.MUL, x.apply(k), y.apply(k))));
    }
    // Beside a vector, each element of a matrix is read once, and so is converted only then.
    View a = inMemory(first, second.rank() == 1 && first instanceof View ? first.type() : type);
    View b = inMemory(second, first.rank() == 1 && second instanceof View ? second.type() : type);
    int rows = a.rank() - 1;
    List<Operand> shape =
        Stream.concat(a.shape().stream().limit(rows), b.shape().stream().skip(1)).toList();
    pe.memory().checkShape(shape);
    if (shape.size() == 2 && type.isFloat()) {
      return ofMatrices(a, b, shape, inner);
    }
    return tabulate(
        type,
        shape,
        position ->
            line(
                Reduction.SUM,
                type,
                List.of(inner),
                inner,
                k ->
                    ir.apply(
                        Op.MUL,
                        ir.convert(
                            pe.memory()
                                .load(
                                    a,
                                    Stream.concat(position.stream().limit(rows), k.stream())
                                        .toList()),
                            type),
                        ir.convert(
                            pe.memory()
                                .load(
                                    b,
                                    Stream.concat(k.stream(), position.stream().skip(rows))
                                        .toList()),
                            type))));
  }

  /** Each element is read for many others, so it is computed once. */
  private View inMemory(ArrayLike array, ScalarType type) {
    View view = arrays.computed(array.type() == type ? array : arrays.converted(array, type));
    pe.memory().checkReadable(view);
    return view;
  }

  private View ofMatrices(View a, View b, List<Operand> shape, Operand inner) {
    View result = pe.memory().allocate(a.type(), shape, false);
    ir.call(
        Callee.Primitive.MULTIPLY,
        new Constant(a.type(), 0),
        result.offset(),
        a.offset(),
        a.strides().getFirst(),
        a.strides().getLast(),
        b.offset(),
        b.strides().getFirst(),
        b.strides().getLast(),
        shape.getFirst(),
        shape.getLast(),
        inner);
    return result;
  }
}
