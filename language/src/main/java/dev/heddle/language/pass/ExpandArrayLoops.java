package dev.heddle.language.pass;

import dev.heddle.language.array.SumOrder;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.NativeUnit;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Routine;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns each array statement of a unit into vector loops, in a routine that all cores can share.
 * The same code serves small arrays, for which it is called directly. A statement of small constant
 * shape is written out in place.
 */
final class ExpandArrayLoops {
  private static final int MOST_UNROLLED = 16;

  /** A part of a range fills a few vectors of lines that are reduced side by side. */
  private static final int ACROSS_GRAIN = 32;

  private final IrBuilder ir;
  private final Outliner outliner;
  private final Map<Operand, Expression> definitions = new HashMap<>();
  private final VectorReductions reductions;

  private ExpandArrayLoops(IrBuilder ir, List<Routine> routines) {
    this.ir = ir;
    outliner = new Outliner(ir, routines);
    reductions = new VectorReductions(ir, outliner);
  }

  static NativeUnit run(NativeUnit unit) {
    IrBuilder ir = unit.builder();
    List<Routine> routines = new ArrayList<>(unit.routines());
    ExpandArrayLoops pass = new ExpandArrayLoops(ir, routines);
    for (int number = 0; number < unit.routines().size(); number++) {
      Routine routine = routines.get(number);
      routines.set(number, routine.withBody(pass.body(routine.body())));
    }
    return unit.with(routines, ir);
  }

  private List<Statement> body(List<Statement> body) {
    return ir.capture(() -> body.forEach(this::statement));
  }

  private void statement(Statement statement) {
    ir.moveTo(statement.site());
    switch (statement) {
      case Statement.Each s -> each(s);
      case Statement.Reduce s when isAtMost(s.shape(), SumOrder.SHORT) -> inOrder(List.of(s));
      case Statement.Reduce s -> ir.assign(s.target(), reductions.reduce(s, nestOf(s)));
      case Statement.Assign s -> {
        if (s.target().role() == Variable.Role.TEMPORARY) {
          definitions.put(s.target(), s.value());
        }
        ir.emit(s);
      }
      default -> ir.emit(statement.mapBodies(this::body));
    }
  }

  private void inOrder(List<Statement> statements) {
    ExpandReductions.run(ir, statements).forEach(ir::emit);
  }

  private LoopNest nestOf(Statement.Reduce s) {
    return new LoopNest(ir, definitions, s.indices(), s.shape(), s.body());
  }

  private static boolean isAtMost(List<Operand> shape, int most) {
    return shape.stream()
            .mapToDouble(length ->
                length instanceof Constant(var _, long n)
                    ? Math.max(1, n)
                    : Double.POSITIVE_INFINITY)
            .reduce(1, (a, b) -> a * b)
        <= most;
  }

  private void each(Statement.Each each) {
    LoopNest nest = new LoopNest(ir, definitions, each.indices(), each.shape(), each.body());
    List<Statement.Reduce> lines =
        each.body().stream()
            .filter(Statement.Reduce.class::isInstance)
            .map(Statement.Reduce.class::cast)
            .toList();
    boolean hasLongLines = lines.stream().anyMatch(line -> !isAtMost(line.shape(), SumOrder.SHORT));
    if (!hasLongLines && isAtMost(each.shape(), MOST_UNROLLED)) {
      ir.forEach(each.shape(), position -> inOrder(nest.copy(position, Map.of()).statements()));
    } else if (hasLongLines && nestOf(lines.getFirst()).isDense(0)) {
      alongLines(
          each,
          nest,
          lines.stream()
              .map(line -> ir.size(line.shape()))
              .reduce((a, b) -> ir.apply(Op.MAX, a, b))
              .orElseThrow());
    } else if (hasLongLines && ColumnReductions.suits(each)) {
      outliner.callInParallel(
          new ColumnReductions(ir, outliner, each, nest).define(),
          ACROSS_GRAIN,
          ir.size(each.shape()),
          nest.cost());
    } else {
      boolean byRows = lines.isEmpty() && nest.hasShortAxis();
      LoopNest.Visitor visitor =
          (position, _, assumed) -> inOrder(nest.copy(position, assumed).statements());
      Outliner.Outlined routine =
          outliner.define(
              "each",
              2,
              range -> {
                if (byRows) {
                  nest.visitRows(range.getFirst(), range.getLast(), visitor);
                } else {
                  nest.visit(range.getFirst(), range.getLast(), true, visitor);
                }
                return List.of();
              });
      List<Operand> shape = each.shape();
      outliner.callInParallel(
          routine,
          ACROSS_GRAIN,
          ir.size(byRows ? shape.subList(0, shape.size() - 1) : shape),
          byRows ? ir.apply(Op.MUL, nest.cost(), shape.getLast()) : nest.cost());
    }
  }

  /**
   * Each line fills vectors by itself, or if it is short, one lane of them. One that is long enough
   * for all cores must be reduced from the unit's own thread.
   */
  private void alongLines(Statement.Each each, LoopNest nest, Operand length) {
    Outliner.Outlined routine =
        outliner.define(
            "lines",
            2,
            range -> {
              ir.branch(
                  callsMath(each)
                      ? Constant.FALSE
                      : ir.apply(Op.LE, length, Constant.i64(SumOrder.SHORT)),
                  () ->
                      nest.visitGathering(
                          range.getFirst(),
                          range.getLast(),
                          (position, _, assumed) ->
                              ExpandReductions.runOnShortLines(
                                      ir, nest.copy(position, assumed).statements())
                                  .forEach(ir::emit)),
                  () ->
                      nest.visitInterleaved(
                          range.getFirst(),
                          range.getLast(),
                          (position, _, assumed) ->
                              nest.copy(position, assumed).statements().forEach(this::statement)));
              return List.of();
            });
    Operand isShared = ir.apply(Op.GT, length, Constant.i64(VectorReductions.LONGEST_SERIAL));
    outliner.callInParallel(
        routine, 1, ir.size(each.shape()), ir.select(isShared, Constant.i64(0), nest.cost()));
  }

  /** A second copy of a math function would take long to compile. */
  private static boolean callsMath(Statement.Each each) {
    return Statement.all(each.body()).stream()
        .anyMatch(s ->
            s instanceof Statement.Assign(var _, Expression.Apply apply, var _)
                && apply.operation().op().isMathFunction());
  }
}
