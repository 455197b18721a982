package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.array.SumOrder;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement.Reduce.Extent;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.array.Products;
import dev.heddle.nodes.specialization.PartialValue.ArrayLike;
import dev.heddle.nodes.specialization.PartialValue.Lazy;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reductions and products inside a work-item. */
final class ArrayReductions {
  private final PartialEvaluator pe;
  private final IrBuilder ir;

  ArrayReductions(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  PartialValue reduce(Reduction reduction, ArrayLike array, @Nullable PartialValue axisArgument) {
    Lazy source = pe.arrays().lazy(array);
    ScalarType type = reduction.result(source.type());
    ScalarType working = reduction.working(source.type());
    if (axisArgument == null) {
      requireElements(reduction, pe.arrays().size(source));
      return new PartialValue.Dynamic(
          ir.convert(combine(reduction, working, source.shape(), source.element()), type));
    }
    int axis = Shapes.axis(pe.scalars().staticInteger(axisArgument, "an axis"), source.rank());
    List<Operand> rest = new ArrayList<>(source.shape());
    Operand length = rest.remove(axis);
    requireElements(reduction, length);
    Function<List<Operand>, Operand> line =
        position ->
            ir.convert(
                combine(
                    reduction,
                    working,
                    List.of(length),
                    along -> {
                      List<Operand> full = new ArrayList<>(position);
                      full.add(axis, along.getFirst());
                      return source.element().apply(full);
                    }),
                type);
    return result(type, rest, line, source.sources());
  }

  /** Each element reads many of the sources', so none of them counts as the target itself. */
  private PartialValue result(
      ScalarType type,
      List<Operand> shape,
      Function<List<Operand>, Operand> element,
      List<PartialValue.View> sources) {
    if (shape.isEmpty()) {
      return new PartialValue.Dynamic(element.apply(List.of()));
    }
    Lazy lazy =
        pe.arrays()
            .make(
                type,
                shape,
                element,
                sources.stream()
                    .map(view -> view.with(view.offset(), List.of(), List.of()))
                    .toList());
    return MemoryOperations.fitsPrivate(lazy.staticShape()) ? pe.arrays().stored(lazy) : lazy;
  }

  private void requireElements(Reduction reduction, Operand count) {
    if (reduction.needsElements()) {
      pe.messages()
          .check(ir.apply(Op.NE, count, Constant.i64(0)), List.of(), _ -> reduction.emptyError());
    }
  }

  private Operand combine(
      Reduction reduction,
      ScalarType type,
      List<Operand> shape,
      Function<List<Operand>, Operand> element) {
    return ir.reduce(
        reduction, Extent.LINE, type, shape, position -> ir.convert(element.apply(position), type));
  }

  /** The prelude's {@code reduce_run}. */
  PartialValue reduceRun(List<PartialValue> arguments) {
    Reduction reduction = (Reduction) ((PartialValue.Static) arguments.get(0)).value();
    ScalarType type = Objects.requireNonNull(arguments.get(1).scalar()).type();
    List<Operand> shape = List.of(pe.scalars().integer(arguments.get(2), "a count"));
    Function<List<Operand>, Operand> element =
        k ->
            Objects.requireNonNull(
                pe.calls()
                    .invoke(arguments.get(3), List.of(PartialValue.of(k.getFirst())), List.of())
                    .scalar());
    Extent extent = (Extent) ((PartialValue.Static) arguments.get(4)).value();
    return new PartialValue.Dynamic(ir.reduce(reduction, extent, type, shape, element));
  }

  /** {@code dot} and {@code @}. */
  PartialValue dot(
      String spelling, PartialValue left, PartialValue right, @Nullable ScalarType dtype) {
    if (!(left instanceof ArrayLike first && right instanceof ArrayLike second)) {
      throw Typing.misfit(spelling, List.of(left.describe(), right.describe()));
    }
    ScalarType result =
        Products.type(spelling, first.type(), first.rank(), second.type(), second.rank(), dtype);
    pe.scalars().noteWidening(List.of(first.type(), second.type()), List.of(left, right));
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
    Lazy a = pe.arrays().lazy(first);
    Lazy b = pe.arrays().lazy(second);

    pe.messages()
        .checkShapes(
            ir.apply(Op.EQ, a.shape().getLast(), b.shape().getFirst()),
            a.shape(),
            b.shape(),
            (x, y) -> Products.misaligned(spelling, x, y));
    Operand inner =
        a.shape().getLast() instanceof Constant ? a.shape().getLast() : b.shape().getFirst();
    pe.checkWork(join(a.shape(), b.shape().subList(1, b.rank())));
    int rows = a.rank() - 1;
    return result(
        type,
        join(a.shape().subList(0, rows), b.shape().subList(1, b.rank())),
        position -> {
          UnaryOperator<Operand> x =
              k -> ir.convert(a.element().apply(join(position.subList(0, rows), List.of(k))), type);
          UnaryOperator<Operand> y =
              k ->
                  ir.convert(
                      b.element().apply(join(List.of(k), position.subList(rows, position.size()))),
                      type);
          return position.size() == 2 && type.isFloat()
              ? chained(type, inner, x, y)
              : combine(
                  Reduction.SUM,
                  type,
                  List.of(inner),
                  k -> ir.apply(Op.MUL, x.apply(k.getFirst()), y.apply(k.getFirst())));
        },
        join(a.sources(), b.sources()));
  }

  /** An element of a product of matrices. */
  private Operand chained(
      ScalarType type, Operand count, UnaryOperator<Operand> x, UnaryOperator<Operand> y) {
    Constant depth = Constant.i64(SumOrder.PRODUCT_DEPTH);
    Variable total = ir.slot(new Constant(type, 0));
    ir.forEach(
        List.of(ir.parts(count, depth)),
        part -> {
          Operand first = ir.apply(Op.MUL, part.getFirst(), depth);
          Variable run = ir.slot(new Constant(type, 0));
          ir.forEach(
              List.of(ir.apply(Op.MIN, depth, ir.apply(Op.SUB, count, first))),
              k -> {
                Operand at = ir.apply(Op.ADD, first, k.getFirst());
                ir.assign(run, ir.apply(Op.FMA, x.apply(at), y.apply(at), run));
              });
          ir.assign(total, ir.apply(Op.ADD, total, run));
        });
    return ir.snapshot(total);
  }

  private static <T> List<T> join(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
