package dev.heddle.language.pass;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.SumOrder;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Replaces each reduction by loops that combine its elements in the order of {@link SumOrder}. */
final class ExpandReductions {
  private final Kernel kernel;
  private final IrBuilder ir;

  private ExpandReductions(Kernel kernel) {
    this.kernel = kernel;
    ir = new IrBuilder(kernel);
  }

  static Kernel run(Kernel kernel) {
    return Statement.all(kernel.body()).stream().anyMatch(Statement.Reduce.class::isInstance)
        ? kernel.withBody(new ExpandReductions(kernel).body(kernel.body()))
        : kernel;
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> body.forEach(this::statement));
  }

  private void statement(Statement statement) {
    Statement outermost = statement.mapBodies(this::body);
    if (outermost instanceof Statement.Reduce s) {
      ir.moveTo(s.site());
      ScalarType type = s.element().type();
      Function<List<Operand>, Operand> element = position -> element(s, position);
      Operand result =
          s.reduction().givesPosition()
              ? position(s.reduction(), type, each(s.shape(), element))
              : s.isRun()
                  ? longRun(s.reduction(), type, s.shape(), element)
                  : combine(s.reduction(), type, s.shape(), element);
      ir.assign(s.target(), result);
    } else {
      ir.emit(outermost);
    }
  }

  /** Emits a copy of the body for one position, and folds what follows from constant indices. */
  private Operand element(Statement.Reduce reduce, List<Operand> position) {
    Cloner cloner =
        new Cloner(ir, Statement.assigned(reduce.body())) {
          @Override
          void emit(Statement original) {
            ir.moveTo(original.site());
            if (original instanceof Statement.Assign(Variable target, Expression value, var _)
                && target.role() == Variable.Role.TEMPORARY) {
              substitute(target, ir.simplified(value.map(this::copyOf)));
            } else {
              super.emit(original);
            }
          }
        };
    for (int axis = 0; axis < position.size(); axis++) {
      cloner.substitute(reduce.indices().get(axis), position.get(axis));
    }
    reduce.body().forEach(cloner::emit);
    SizeLimit.check(kernel, ir);
    ir.moveTo(reduce.site());
    return cloner.copyOf(reduce.element());
  }

  private Operand combine(
      Reduction reduction,
      ScalarType type,
      List<Operand> shape,
      Function<List<Operand>, Operand> element) {

    Operand count = ir.size(shape);
    boolean orderMatters =
        type.isFloat() && (reduction.combiner() == Op.ADD || reduction.combiner() == Op.MUL);
    UnaryOperator<Operand> numbered = k -> element.apply(ir.unravel(k, shape));
    Variable result = ir.slot(new Constant(type, 0));
    ir.branch(
        orderMatters ? isLong(count) : Constant.FALSE,
        () -> ir.assign(result, folded(reduction, type, count, numbered, SumOrder.MOST_FOLDS)),
        () -> ir.assign(result, run(reduction, type, shape, element)));
    return reduction == Reduction.MEAN ? ir.apply(Op.DIV, result, ir.convert(count, type)) : result;
  }

  private Consumer<Consumer<Operand>> each(
      List<Operand> shape, Function<List<Operand>, Operand> element) {
    return body -> ir.forEach(shape, position -> body.accept(element.apply(position)));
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
    Operand rows =
        ir.select(
            isLong,
            ir.apply(
                Op.MAX,
                Constant.i64(SumOrder.FEWEST_TILE_ROWS),
                ir.parts(count, Constant.i64(SumOrder.MOST_PARTIALS))),
            Constant.i64(1));
    Operand partials = ir.apply(Op.MUL, lanes, ir.parts(count, ir.apply(Op.MUL, lanes, rows)));
    return folded(
        reduction,
        type,
        partials,
        p -> {
          Operand lane = ir.apply(Op.MOD, p, lanes);
          Operand first = ir.apply(Op.ADD, ir.apply(Op.MUL, ir.apply(Op.SUB, p, lane), rows), lane);
          return run(
              reduction,
              type,
              List.of(ir.apply(Op.MIN, rows, ir.parts(ir.apply(Op.SUB, count, first), lanes))),
              k -> element.apply(ir.apply(Op.ADD, first, ir.apply(Op.MUL, k.getFirst(), lanes))));
        },
        folds - 1);
  }

  /** Combines the elements in order. */
  private Operand run(
      Reduction reduction,
      ScalarType type,
      List<Operand> shape,
      Function<List<Operand>, Operand> element) {
    boolean oneBlock = ir.size(shape) instanceof Constant(var _, long n) && n <= SumOrder.BLOCK;
    if (reduction.combiner() == Op.ADD && type.isFloat() && !oneBlock) {
      return sum(type, each(shape, element));
    }
    Variable soFar = ir.slot(new Constant(type, reduction.identity(type)));
    each(shape, element)
        .accept(value -> ir.assign(soFar, ir.apply(reduction.combiner(), soFar, value)));
    return ir.snapshot(soFar);
  }

  /** For any shape: it counts the elements, to find where each block ends. */
  private Operand sum(ScalarType type, Consumer<Consumer<Operand>> each) {
    BlockedSum sum = new BlockedSum(type);
    Variable count = ir.slot(Constant.i64(0));
    each.accept(value -> {
      sum.add(value);
      ir.assign(count, ir.apply(Op.ADD, count, Constant.i64(1)));
      Operand inBlock = ir.apply(Op.AND, count, Constant.i64(SumOrder.BLOCK - 1));
      ir.when(ir.apply(Op.EQ, inBlock, Constant.i64(0)), sum::endBlock);
    });
    return ir.apply(Op.ADD, sum.total, sum.block);
  }

  /** The same as {@link #run}, but each block of a sum is a loop, which has no branch to unroll. */
  private Operand longRun(
      Reduction reduction,
      ScalarType type,
      List<Operand> shape,
      Function<List<Operand>, Operand> element) {
    if (reduction.combiner() != Op.ADD || !type.isFloat()) {
      return run(reduction, type, shape, element);
    }
    Constant length = Constant.i64(SumOrder.BLOCK);
    BlockedSum sum = new BlockedSum(type);
    ir.repeat(
        ir.parts(shape.getFirst(), length),
        block -> {
          Operand first = ir.apply(Op.MUL, block, length);
          ir.repeat(
              ir.apply(Op.MIN, length, ir.apply(Op.SUB, shape.getFirst(), first)),
              k -> sum.add(element.apply(List.of(ir.apply(Op.ADD, first, k)))));
          sum.endBlock();
        });
    // What the last addition lost is too small to change the total.
    return sum.total;
  }

  /** A float sum, in which the rounding error of adding a block to the total starts the next. */
  private final class BlockedSum {
    private final Constant zero;
    private final Variable total;
    private final Variable block;

    BlockedSum(ScalarType type) {
      zero = new Constant(type, 0);
      total = ir.slot(zero);
      block = ir.slot(zero);
    }

    void add(Operand value) {
      ir.assign(block, ir.apply(Op.ADD, block, value));
    }

    void endBlock() {
      Operand next = ir.apply(Op.ADD, total, block);
      Operand taken = ir.apply(Op.SUB, next, total);
      Operand lost =
          ir.apply(
              Op.ADD,
              ir.apply(Op.SUB, total, ir.apply(Op.SUB, next, taken)),
              ir.apply(Op.SUB, block, taken));
      Operand isFinite = ir.apply(Typing.resolve(Op.ISFINITE, List.of(zero.type())), lost);
      ir.assign(block, ir.select(isFinite, lost, zero));
      ir.assign(total, next);
    }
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
}
