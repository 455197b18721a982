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
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Replaces each reduction by loops that combine its elements in the order of {@link SumOrder}. */
final class ExpandReductions {
  /** In statements. The code of a larger element is not copied to make a short line faster. */
  private static final int LARGEST_COPIED = 64;

  private final IrBuilder ir;
  private final Runnable checkSize;
  private final boolean areShort;

  private ExpandReductions(IrBuilder ir, Runnable checkSize, boolean areShort) {
    this.areShort = areShort;
    this.ir = ir;
    this.checkSize = checkSize;
  }

  static Kernel run(Kernel kernel) {
    if (Statement.all(kernel.body()).stream().noneMatch(Statement.Reduce.class::isInstance)) {
      return kernel;
    }
    IrBuilder ir = new IrBuilder(kernel);
    return kernel.withBody(
        new ExpandReductions(ir, () -> SizeLimit.check(kernel, ir), false).body(kernel.body()));
  }

  /** For statements whose reductions do not nest, so that their code cannot multiply. */
  static List<Statement> run(IrBuilder ir, List<Statement> statements) {
    return new ExpandReductions(ir, () -> {}, false).body(statements);
  }

  /** The same where no line has more than {@link SumOrder#SHORT} elements. */
  static List<Statement> runOnShortLines(IrBuilder ir, List<Statement> statements) {
    return new ExpandReductions(ir, () -> {}, true).body(statements);
  }

  /** What was lost when {@code total + block} became {@code next}; zero if that is not finite. */
  static Operand roundingError(IrBuilder ir, Operand total, Operand block, Operand next) {
    Operand taken = ir.apply(Op.SUB, next, total);
    Operand lost =
        ir.apply(
            Op.ADD,
            ir.apply(Op.SUB, total, ir.apply(Op.SUB, next, taken)),
            ir.apply(Op.SUB, block, taken));
    Operand isFinite = ir.apply(Typing.resolve(Op.ISFINITE, List.of(total.type())), lost);
    return ir.select(isFinite, lost, new Constant(total.type(), 0));
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> body.forEach(this::statement));
  }

  private void statement(Statement statement) {
    Statement outermost = statement.mapBodies(this::body);
    if (outermost instanceof Statement.Reduce s
        && s.extent() != Statement.Reduce.Extent.VECTOR_LINE) {
      ir.moveTo(s.site());
      ir.assign(s.target(), expand(s));
    } else {
      ir.emit(outermost);
    }
  }

  private Operand expand(Statement.Reduce reduce) {
    Reduction reduction = reduce.reduction();
    ScalarType type = reduce.element().type();
    List<Operand> shape = reduce.shape();
    Function<List<Operand>, Operand> element = position -> element(reduce, position);
    if (reduction.givesPosition()) {
      return position(reduction, type, each(shape, element));
    }
    return switch (reduce.extent()) {
      case LINE ->
          areShort ? inOrder(reduction, type, each(shape, element)) : line(reduce, element);
      case VECTOR_LINE -> throw new IllegalStateException("it is left to the emitter");
      case UNTILED_LINE -> untiled(reduce, element);
      case RUN -> run(reduction, type, shape.getFirst(), k -> element.apply(List.of(k)));
    };
  }

  /** Emits a copy of the body for one position, and folds what follows from constant indices. */
  private Operand element(Statement.Reduce reduce, List<Operand> position) {
    // A reduction that is left inside names its element, which therefore has to stay a variable.
    Set<Variable> named = new HashSet<>();
    Cloner cloner =
        new Cloner(ir, Statement.assigned(reduce.body())) {
          @Override
          void emit(Statement original) {
            ir.moveTo(original.site());
            if (original instanceof Statement.Reduce inner) {
              named.add(inner.element());
            }
            if (original instanceof Statement.Assign(Variable target, Expression value, var _)
                && !named.contains(target)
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
    checkSize.run();
    ir.moveTo(reduce.site());
    return cloner.copyOf(reduce.element());
  }

  private Operand line(Statement.Reduce reduce, Function<List<Operand>, Operand> element) {
    Reduction reduction = reduce.reduction();
    ScalarType type = reduce.element().type();
    List<Operand> shape = reduce.shape();
    Operand count = ir.size(shape);
    UnaryOperator<Operand> numbered = k -> element.apply(ir.unravel(k, shape));
    Variable result = ir.slot(new Constant(type, 0));
    ir.branch(
        reduction.dependsOnOrder(type) ? isLong(count) : Constant.FALSE,
        () -> ir.assign(result, folded(reduction, type, count, numbered, SumOrder.MOST_FOLDS)),
        () -> ir.assign(result, untiled(reduce, element)));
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
      return byTurns(
          reduction,
          type,
          count,
          each(List.of(count), k -> element.apply(ir.snapshot(k.getFirst()))));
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
              ir.apply(Op.MIN, rows, ir.parts(ir.apply(Op.SUB, count, first), lanes)),
              k -> element.apply(ir.apply(Op.ADD, first, ir.apply(Op.MUL, k, lanes))));
        },
        folds - 1);
  }

  /** A line that is too short for tiles. */
  private Operand untiled(Statement.Reduce reduce, Function<List<Operand>, Operand> element) {
    Reduction reduction = reduce.reduction();
    ScalarType type = reduce.element().type();
    List<Operand> shape = reduce.shape();
    Operand count = ir.size(shape);
    if (!reduction.dependsOnOrder(type) || hasMain(count).equals(Constant.FALSE)) {
      return inOrder(reduction, type, each(shape, element));
    }
    List<Statement> code = Statement.all(reduce.body());
    // Of the elements that fail, the first must be the one that is reported.
    if (code.size() > LARGEST_COPIED
        || code.stream()
            .anyMatch(s ->
                s.isLoop() || s instanceof Statement.Reduce || s instanceof Statement.Fallible)) {
      return byTurns(reduction, type, count, each(shape, element));
    }
    UnaryOperator<Operand> numbered = k -> element.apply(ir.unravel(k, shape));
    Variable result = ir.slot(new Constant(type, 0));
    // With several axes, a short line is spared the divisions that turn a number into a position.
    ir.branch(
        shape.size() == 1 ? Constant.TRUE : hasMain(count),
        () -> ir.assign(result, bySweeps(reduction, type, count, numbered)),
        () -> ir.assign(result, inOrder(reduction, type, each(shape, element))));
    return result;
  }

  private Operand hasMain(Operand count) {
    return ir.apply(Op.GT, count, Constant.i64(SumOrder.SHORT));
  }

  private Operand mainLength(Operand count) {
    Operand wholeRows = ir.apply(Op.AND, count, Constant.i64(-SumOrder.LINE_LANES));
    return ir.select(hasMain(count), wholeRows, Constant.i64(0));
  }

  /**
   * Reads an untiled line in order, with one copy of the element's code. The lanes take turns in
   * the first variable, which at last takes the tail.
   */
  private Operand byTurns(
      Reduction reduction, ScalarType type, Operand count, Consumer<Consumer<Operand>> each) {
    Op combiner = reduction.combiner();
    Constant identity = new Constant(type, reduction.identity(type));
    Operand main = mainLength(count);
    List<Variable> lanes = slots(SumOrder.LINE_LANES, identity);
    Variable total = ir.slot(identity);
    Variable taken = ir.slot(Constant.i64(0));
    each.accept(value -> {
      take(combiner, lanes.getFirst(), value);
      take(Op.ADD, taken, Constant.i64(1));
      ir.when(
          ir.apply(Op.LE, taken, main),
          () -> {
            Operand first = ir.snapshot(lanes.getFirst());
            for (int lane = 1; lane < lanes.size(); lane++) {
              ir.assign(lanes.get(lane - 1), lanes.get(lane));
            }
            ir.assign(lanes.getLast(), first);
            Operand inBlock = ir.apply(Op.AND, taken, Constant.i64(SumOrder.LINE_BLOCK - 1));
            Operand isFull = ir.apply(Op.EQ, inBlock, Constant.i64(0));
            ir.when(
                ir.apply(Op.OR, isFull, ir.apply(Op.EQ, taken, main)),
                () -> endBlock(combiner, identity, total, lanes));
          });
    });
    return ir.apply(combiner, total, lanes.getFirst());
  }

  /**
   * The faster way through an untiled line, which keeps few enough values for registers: each sweep
   * through a block computes the next lane of every group. One loop runs the sweeps of all blocks,
   * because LLVM would write out a loop of four, and take much longer.
   */
  private Operand bySweeps(
      Reduction reduction, ScalarType type, Operand count, UnaryOperator<Operand> element) {
    Op combiner = reduction.combiner();
    Constant identity = new Constant(type, reduction.identity(type));
    Constant length = Constant.i64(SumOrder.LINE_BLOCK);
    Constant width = Constant.i64(SumOrder.LINE_LANES);
    Constant step = Constant.i64(SumOrder.LINE_GROUPS);
    Operand main = mainLength(count);
    Variable total = ir.slot(identity);
    List<Variable> groups = slots(SumOrder.LINE_GROUPS, identity);
    Operand perBlock = ir.apply(Op.FLOOR_DIV, width, step);
    ir.repeat(
        ir.apply(Op.MUL, ir.parts(main, length), perBlock),
        sweep -> {
          Operand first = ir.apply(Op.MUL, ir.apply(Op.FLOOR_DIV, sweep, perBlock), length);
          Operand lane = ir.apply(Op.MUL, ir.apply(Op.MOD, sweep, perBlock), step);
          Operand size = ir.apply(Op.MIN, length, ir.apply(Op.SUB, main, first));
          Operand top = ir.apply(Op.ADD, first, lane);
          List<Variable> lanes = slots(groups.size(), identity);
          ir.repeat(
              ir.apply(Op.FLOOR_DIV, size, width),
              row -> {
                Operand at = ir.apply(Op.ADD, top, ir.apply(Op.MUL, row, width));
                for (int i = 0; i < lanes.size(); i++) {
                  take(
                      combiner, lanes.get(i), element.apply(ir.apply(Op.ADD, at, Constant.i64(i))));
                }
              });
          for (int i = 0; i < lanes.size(); i++) {
            take(combiner, groups.get(i), lanes.get(i));
          }
          ir.when(
              ir.apply(Op.EQ, lane, ir.apply(Op.SUB, width, step)),
              () -> endBlock(combiner, identity, total, groups));
        });
    Operand rest = ir.apply(Op.SUB, count, main);
    if (rest.equals(Constant.i64(0))) {
      return total;
    }
    Variable tail = ir.slot(identity);
    ir.repeat(rest, k -> take(combiner, tail, element.apply(ir.apply(Op.ADD, main, k))));
    return ir.apply(combiner, total, tail);
  }

  /** Gives the total a block's lanes, or its groups, and starts them anew. */
  private void endBlock(Op combiner, Constant identity, Variable total, List<Variable> lanes) {
    List<Variable> groups = lanes.subList(0, SumOrder.LINE_GROUPS);
    for (int lane = groups.size(); lane < lanes.size(); lane++) {
      take(combiner, groups.get(lane % groups.size()), lanes.get(lane));
    }
    groups.stream().skip(1).forEach(group -> take(combiner, groups.getFirst(), group));
    take(combiner, total, groups.getFirst());
    lanes.forEach(lane -> ir.assign(lane, identity));
  }

  private List<Variable> slots(int count, Constant initial) {
    return Stream.generate(() -> ir.slot(initial)).limit(count).toList();
  }

  private void take(Op combiner, Variable soFar, Operand value) {
    ir.assign(soFar, ir.apply(combiner, soFar, value));
  }

  private Operand inOrder(Reduction reduction, ScalarType type, Consumer<Consumer<Operand>> each) {
    Variable soFar = ir.slot(new Constant(type, reduction.identity(type)));
    each.accept(value -> take(reduction.combiner(), soFar, value));
    return ir.snapshot(soFar);
  }

  /** A column of a tile. */
  private Operand run(
      Reduction reduction, ScalarType type, Operand count, UnaryOperator<Operand> element) {
    if (reduction.combiner() != Op.ADD || !type.isFloat()) {
      return inOrder(reduction, type, each(List.of(count), k -> element.apply(k.getFirst())));
    }
    Constant length = Constant.i64(SumOrder.BLOCK);
    BlockedSum sum = new BlockedSum(type);
    ir.repeat(
        ir.parts(count, length),
        block -> {
          Operand first = ir.apply(Op.MUL, block, length);
          ir.repeat(
              ir.apply(Op.MIN, length, ir.apply(Op.SUB, count, first)),
              k -> sum.add(element.apply(ir.apply(Op.ADD, first, k))));
          sum.endBlock();
        });
    // What the last addition lost is too small to change the total.
    return sum.total;
  }

  /** A float sum, in which the rounding error of adding a block to the total starts the next. */
  private final class BlockedSum {

    private final Variable total;
    private final Variable block;

    BlockedSum(ScalarType type) {
      Constant zero = new Constant(type, 0);
      total = ir.slot(zero);
      block = ir.slot(zero);
    }

    void add(Operand value) {
      ir.assign(block, ir.apply(Op.ADD, block, value));
    }

    void endBlock() {
      Operand next = ir.apply(Op.ADD, total, block);
      ir.assign(block, roundingError(ir, total, block, next));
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
