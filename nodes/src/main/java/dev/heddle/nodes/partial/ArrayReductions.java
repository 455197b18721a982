package dev.heddle.nodes.partial;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.array.SumOrder;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.array.Products;
import dev.heddle.nodes.partial.Partial.ArrayLike;
import dev.heddle.nodes.partial.Partial.Lazy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reductions and products inside a work-item, in the order of {@link SumOrder}. */
final class ArrayReductions {
  private final PartialEvaluator pe;
  private final IrBuilder ir;

  ArrayReductions(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  Partial reduce(Reduction reduction, ArrayLike array, @Nullable Partial axisArgument) {
    Lazy source = pe.arrays().lazy(array);
    ScalarType type = reduction.result(source.type());
    ScalarType working = reduction.working(source.type());
    if (axisArgument == null) {
      requireElements(reduction, pe.arrays().size(source));
      return new Partial.Dynamic(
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
  private Partial result(
      ScalarType type,
      List<Operand> shape,
      Function<List<Operand>, Operand> element,
      List<Partial.View> sources) {
    if (shape.isEmpty()) {
      return new Partial.Dynamic(element.apply(List.of()));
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
    return Memory.fitsPrivate(lazy.staticShape()) ? pe.arrays().stored(lazy) : lazy;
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
    Function<List<Operand>, Operand> converted =
        position -> ir.convert(element.apply(position), type);
    if (reduction.givesPosition()) {
      return position(reduction, type, each(shape, converted));
    }
    Operand count = count(shape);
    Variable result = ir.slot(new Constant(type, 0));
    ir.branch(
        type.isFloat() && (reduction.combiner() == Op.ADD || reduction.combiner() == Op.MUL)
            ? isLong(count)
            : Constant.FALSE,
        () ->
            ir.assign(
                result,
                folded(
                    reduction,
                    type,
                    count,
                    k -> converted.apply(pe.memory().unravel(k, shape)),
                    SumOrder.MOST_FOLDS)),
        () -> ir.assign(result, run(reduction, type, shape, converted)));
    return reduction == Reduction.MEAN
        ? ir.apply(Op.DIV, result, ir.convert(count, type))
        : ir.snapshot(result);
  }

  private Operand count(List<Operand> shape) {
    return shape.stream().reduce(Constant.i64(1), (a, b) -> ir.apply(Op.MUL, a, b));
  }

  private Consumer<Consumer<Operand>> each(
      List<Operand> shape, Function<List<Operand>, Operand> element) {
    return body -> pe.memory().forEach(shape, position -> body.accept(element.apply(position)));
  }

  private Operand isLong(Operand count) {
    return ir.apply(Op.GT, count, Constant.i64(SumOrder.LONGEST_RUN));
  }

  /**
   * Folding a line that is short enough changes nothing: each partial result is then one element.
   */
  private Operand folded(
      Reduction reduction,
      ScalarType type,
      Operand count,
      UnaryOperator<Operand> element,
      int folds) {
    Operand isLong = isLong(count);
    if (folds == 0 || isLong.equals(Constant.FALSE)) {
      return run(reduction, type, List.of(count), k -> element.apply(ir.snapshot(k.getFirst())));
    }
    Operand lanes = ir.select(isLong, Constant.i64(SumOrder.LANES), Constant.i64(1));
    Operand turns =
        ir.select(
            isLong,
            ir.apply(
                Op.MAX,
                Constant.i64(SumOrder.FEWEST_TURNS),
                parts(count, Constant.i64(SumOrder.MOST_PARTIALS))),
            Constant.i64(1));
    Operand partials = ir.apply(Op.MUL, lanes, parts(count, ir.apply(Op.MUL, lanes, turns)));
    return folded(
        reduction,
        type,
        partials,
        p -> {
          Operand lane = ir.apply(Op.MOD, p, lanes);
          Operand first =
              ir.apply(Op.ADD, ir.apply(Op.MUL, ir.apply(Op.SUB, p, lane), turns), lane);
          return run(
              reduction,
              type,
              List.of(ir.apply(Op.MIN, turns, parts(ir.apply(Op.SUB, count, first), lanes))),
              k -> element.apply(ir.apply(Op.ADD, first, ir.apply(Op.MUL, k.getFirst(), lanes))));
        },
        folds - 1);
  }

  /** How many parts of {@code size} it takes to cover {@code total}. */
  private Operand parts(Operand total, Operand size) {
    return ir.apply(
        Op.FLOOR_DIV, ir.apply(Op.ADD, total, ir.apply(Op.SUB, size, Constant.i64(1))), size);
  }

  /** Combines the elements in order. */
  private Operand run(
      Reduction reduction,
      ScalarType type,
      List<Operand> shape,
      Function<List<Operand>, Operand> element) {
    boolean oneBlock = count(shape) instanceof Constant(var _, long n) && n <= SumOrder.BLOCK;
    if (reduction.combiner() == Op.ADD && type.isFloat() && !oneBlock) {
      return sum(type, each(shape, element));
    }
    Variable soFar = ir.slot(new Constant(type, reduction.identity(type)));
    each(shape, element)
        .accept(value -> ir.assign(soFar, ir.apply(reduction.combiner(), soFar, value)));
    return ir.snapshot(soFar);
  }

  private Operand sum(ScalarType type, Consumer<Consumer<Operand>> each) {
    Constant zero = new Constant(type, 0);
    Variable total = ir.slot(zero);
    Variable block = ir.slot(zero);
    Variable count = ir.slot(Constant.i64(0));
    each.accept(value -> {
      ir.assign(block, ir.apply(Op.ADD, block, value));
      ir.assign(count, ir.apply(Op.ADD, count, Constant.i64(1)));
      ir.when(
          ir.apply(
              Op.EQ, ir.apply(Op.AND, count, Constant.i64(SumOrder.BLOCK - 1)), Constant.i64(0)),
          () -> {
            Operand next = ir.apply(Op.ADD, total, block);
            Operand taken = ir.apply(Op.SUB, next, total);
            Operand lost =
                ir.apply(
                    Op.ADD,
                    ir.apply(Op.SUB, total, ir.apply(Op.SUB, next, taken)),
                    ir.apply(Op.SUB, block, taken));
            ir.assign(
                block,
                ir.select(ir.apply(Typing.resolve(Op.ISFINITE, List.of(type)), lost), lost, zero));
            ir.assign(total, next);
          });
    });
    return ir.apply(Op.ADD, total, block);
  }

  private Operand position(Reduction reduction, ScalarType type, Consumer<Consumer<Operand>> each) {
    Variable best = ir.slot(new Constant(type, reduction.identity(type)));
    Variable position = ir.slot(Constant.i64(0));
    Variable count = ir.slot(Constant.i64(0));
    each.accept(value -> {
      Operand firstNan =
          ir.apply(Op.AND, ir.apply(Op.NE, value, value), ir.apply(Op.EQ, best, best));
      Operand wins = ir.apply(Op.OR, ir.apply(reduction.combiner(), value, best), firstNan);
      ir.assign(best, ir.select(wins, value, best));
      ir.assign(position, ir.select(wins, count, position));
      ir.assign(count, ir.apply(Op.ADD, count, Constant.i64(1)));
    });
    return ir.snapshot(position);
  }

  /** {@code dot} and {@code @}. */
  Partial dot(String spelling, Partial left, Partial right) {
    if (!(left instanceof ArrayLike first && right instanceof ArrayLike second)) {
      throw Typing.misfit(spelling, List.of(left.describe(), right.describe()));
    }
    ScalarType type =
        Products.type(spelling, first.type(), first.rank(), second.type(), second.rank());
    Lazy a = pe.arrays().lazy(first);
    Lazy b = pe.arrays().lazy(second);
    pe.scalars().noteWidening(List.of(a.type(), b.type()), List.of(left, right));
    pe.messages()
        .checkShapes(
            ir.apply(Op.EQ, a.shape().getLast(), b.shape().getFirst()),
            a.shape(),
            b.shape(),
            (x, y) -> Products.misaligned(spelling, x, y));
    Operand inner =
        a.shape().getLast() instanceof Constant ? a.shape().getLast() : b.shape().getFirst();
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
    pe.memory()
        .forEach(
            List.of(parts(count, depth)),
            part -> {
              Operand first = ir.apply(Op.MUL, part.getFirst(), depth);
              Variable run = ir.slot(new Constant(type, 0));
              pe.memory()
                  .forEach(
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
