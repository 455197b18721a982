package dev.heddle.language.pass;

import dev.heddle.language.array.SumOrder;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reduces lines that lie side by side, such as the columns of a matrix, in the {@link SumOrder}. A
 * band of neighbouring lines goes through that order together, with a row of partial results in the
 * stack for each value that one line would keep. So memory is read along its rows.
 */
final class ColumnReductions {
  private static final int WIDEST_BAND = 512;

  /** A constant number of lines up to this is one vector. */
  private static final int NARROW = 32;

  private static final int TAKE_PARAMETERS = 10;

  private static final Constant ZERO = Constant.i64(0);
  private static final Constant ONE = Constant.i64(1);
  private static final Constant LANES = Constant.i64(SumOrder.LANES);

  private final IrBuilder ir;
  private final Outliner outliner;
  private final LoopNest nest;
  private final ReductionKind kind;
  private final Operand length;
  private final int place;
  private final @Nullable Constant narrow;
  private Outliner.@Nullable Outlined merger;

  /** The lines from {@code begin} on, and a row of the reduction's identity. */
  private record Band(Operand begin, Operand width, Operand identities) {}

  /**
   * Combines the row {@code start} with some elements of the lines, after these have been folded so
   * many times. The row {@code before}, combined with that, goes to {@code target}.
   */
  private record Take(
      Band band,
      Operand folds,
      Operand first,
      Operand step,
      Operand count,
      Operand start,
      Operand before,
      Operand target) {
    static Take of(List<Operand> p) {
      return new Take(
          new Band(p.get(0), p.get(1), p.get(2)),
          p.get(3),
          p.get(4),
          p.get(5),
          p.get(6),
          p.get(7),
          p.get(8),
          p.get(9));
    }
  }

  /** {@code nest} is that of {@code each}, which {@link #suits}. */
  ColumnReductions(IrBuilder ir, Outliner outliner, Statement.Each each, LoopNest nest) {
    this.ir = ir;
    this.outliner = outliner;
    this.nest = nest;
    place = (int) each.body().stream().takeWhile(s -> !(s instanceof Statement.Reduce)).count();
    Statement.Reduce reduce = (Statement.Reduce) each.body().get(place);
    kind = new ReductionKind(ir, reduce.reduction(), reduce.element().type());
    length = reduce.shape().getFirst();
    narrow = ir.size(each.shape()) instanceof Constant size && size.bits() <= NARROW ? size : null;
  }

  /**
   * Whether it has one reduction, of one axis whose length all positions share, before any store.
   */
  static boolean suits(Statement.Each each) {
    List<Statement> rest =
        each.body().stream().dropWhile(Statement.Assign.class::isInstance).toList();
    return !rest.isEmpty()
        && rest.getFirst() instanceof Statement.Reduce reduce
        && reduce.shape().size() == 1
        && !Statement.assigned(List.of(each)).contains(reduce.shape().getFirst())
        && rest.stream().filter(Statement.Reduce.class::isInstance).count() == 1;
  }

  /** The routine for a range of lines. If they are narrow, the range must be all of them. */
  Outliner.Outlined define() {
    Outliner.Outlined take = defineTake();
    return outliner.define(
        "columns",
        2,
        range -> {
          Operand identities = kind.scratch(WIDEST_BAND);
          Operand count = ir.apply(Op.SUB, range.getLast(), range.getFirst());
          Operand bands = ir.parts(count, Constant.i64(WIDEST_BAND));
          Operand most = ir.parts(count, ir.apply(Op.MAX, bands, ONE));
          across(most, k -> kind.store(identities, k, kind.identity()));
          ir.repeat(
              bands,
              number -> {
                Operand begin = plus(range.getFirst(), ir.apply(Op.MUL, number, most));
                Band band =
                    new Band(
                        begin,
                        ir.apply(Op.MIN, most, ir.apply(Op.SUB, range.getLast(), begin)),
                        identities);
                Operand totals = line(take, band);
                visit(
                    band,
                    (statements, k) -> {
                      statements.subList(0, place).forEach(ir::emit);
                      ir.assign(
                          ((Statement.Reduce) statements.get(place)).target(),
                          kind.load(totals, k));
                      statements.subList(place + 1, statements.size()).forEach(ir::emit);
                    });
              });
          return List.of();
        });
  }

  /**
   * Gives {@code body} a copy of the statements for each line, and the line's number in the band.
   */
  private void visit(Band band, BiConsumer<List<Statement>, Operand> body) {
    Operand begin = narrow == null ? band.begin : ZERO;
    nest.visit(
        begin,
        narrow == null ? plus(begin, band.width) : narrow,
        true,
        (position, flat, assumed) ->
            body.accept(nest.copy(position, assumed).statements(), ir.apply(Op.SUB, flat, begin)));
  }

  /** Gives the row of the results. */
  private Operand line(Outliner.Outlined take, Band band) {
    Variable folds = ir.slot(ZERO);
    Variable count = ir.slot(length);
    ir.repeatWhile(
        () -> isLong(count),
        () -> {
          ir.assign(count, folded(count));
          ir.assign(folds, plus(folds, ONE));
        });
    Operand main = kind.mainLength(count);
    Constant size = Constant.i64(SumOrder.LINE_BLOCK);
    Constant lanes = Constant.i64(SumOrder.LINE_LANES);
    Constant groupCount = Constant.i64(SumOrder.LINE_GROUPS);
    Operand groups = kind.scratch(groupCount.bits() * WIDEST_BAND);
    UnaryOperator<Operand> group =
        g -> plus(groups, ir.apply(Op.MUL, g, Constant.i64(WIDEST_BAND)));
    Operand totals = kind.scratch(WIDEST_BAND);
    Variable soFar = ir.slot(band.identities);
    ir.repeat(
        ir.parts(main, size),
        block -> {
          Operand first = ir.apply(Op.MUL, block, size);
          Operand rows =
              ir.apply(Op.FLOOR_DIV, ir.apply(Op.MIN, size, ir.apply(Op.SUB, main, first)), lanes);
          ir.repeat(
              lanes,
              lane -> {
                Operand own = group.apply(ir.apply(Op.MOD, lane, groupCount));
                Operand before = ir.select(ir.apply(Op.LT, lane, groupCount), band.identities, own);
                call(
                    take,
                    band,
                    folds,
                    plus(first, lane),
                    lanes,
                    rows,
                    band.identities,
                    before,
                    own);
              });
          for (int g = 1; g < SumOrder.LINE_GROUPS; g++) {
            merge(band, groups, group.apply(Constant.i64(g)), groups);
          }
          merge(band, soFar, groups, totals);
          ir.assign(soFar, totals);
        });
    call(
        take,
        band,
        folds,
        main,
        ONE,
        ir.apply(Op.SUB, count, main),
        band.identities,
        soFar,
        totals);
    return totals;
  }

  private Operand folded(Operand count) {
    return ir.apply(Op.MUL, ir.parts(count, kind.tileSize(count)), LANES);
  }

  private void call(Outliner.Outlined take, Band band, Operand... arguments) {
    outliner.call(
        take,
        Stream.concat(Stream.of(band.begin, band.width, band.identities), Stream.of(arguments))
            .toArray(Operand[]::new));
  }

  /** Gives a routine that does a {@link Take}, around the only copy of the elements' code. */
  private Outliner.Outlined defineTake() {
    Outliner.Outlined rows =
        outliner.define(
            "rows",
            TAKE_PARAMETERS,
            p -> {
              Take take = Take.of(p);
              visit(
                  take.band,
                  (statements, k) -> {
                    statements.subList(0, place).forEach(ir::emit);
                    Statement.Reduce reduce = (Statement.Reduce) statements.get(place);
                    Variable soFar = ir.slot(kind.load(take.start, k));
                    ir.repeat(
                        take.count,
                        row -> {
                          ir.assign(
                              reduce.indices().getFirst(),
                              plus(take.first, ir.apply(Op.MUL, row, take.step)));
                          reduce.body().forEach(ir::emit);
                          ir.assign(soFar, kind.combine(soFar, reduce.element()));
                        });
                    kind.store(take.target, k, kind.combine(kind.load(take.before, k), soFar));
                  });
              return List.of();
            });
    Outliner.Outlined take = rows;
    Operand count = length;
    for (int folds = 1;
        folds <= SumOrder.MOST_FOLDS && !isLong(count).equals(Constant.FALSE);
        folds++) {
      take = defineFolded(take, folds, count);
      count = folded(count);
    }
    return take;
  }

  /**
   * Takes the partial results of a line of {@code count}, whose own elements {@code inner} takes.
   */
  private Outliner.Outlined defineFolded(Outliner.Outlined inner, int folds, Operand count) {
    return outliner.define(
        "tiles",
        TAKE_PARAMETERS,
        p -> {
          Take take = Take.of(p);
          Band band = take.band;
          ir.branch(
              ir.apply(Op.LT, take.folds, Constant.i64(folds)),
              () -> outliner.call(inner, p.toArray(Operand[]::new)),
              () -> {
                Operand size = kind.tileSize(count);
                Operand partials = kind.scratch(WIDEST_BAND);
                Variable soFar = ir.slot(take.start);
                ir.repeat(
                    take.count,
                    k -> {
                      Operand number = plus(take.first, ir.apply(Op.MUL, k, take.step));
                      Operand first =
                          plus(
                              ir.apply(Op.MUL, ir.apply(Op.FLOOR_DIV, number, LANES), size),
                              ir.apply(Op.MOD, number, LANES));
                      Operand rows =
                          ir.parts(ir.apply(Op.MIN, size, ir.apply(Op.SUB, count, first)), LANES);
                      merge(band, soFar, run(inner, band, folds - 1, first, rows), partials);
                      ir.assign(soFar, partials);
                    });
                merge(band, take.before, soFar, take.target);
              });
          return List.of();
        });
  }

  /** Gives the row of the results of one column of a tile. */
  private Operand run(Outliner.Outlined take, Band band, int folds, Operand first, Operand rows) {
    Constant size = Constant.i64(SumOrder.BLOCK);
    Operand totals = kind.scratch(WIDEST_BAND);
    Operand blocks = kind.scratch(WIDEST_BAND);
    across(
        band.width,
        k -> {
          kind.store(totals, k, kind.identity());
          kind.store(blocks, k, kind.identity());
        });
    ir.repeat(
        ir.parts(rows, size),
        block -> {
          Operand row = ir.apply(Op.MUL, block, size);
          call(
              take,
              band,
              Constant.i64(folds),
              plus(first, ir.apply(Op.MUL, row, LANES)),
              LANES,
              ir.apply(Op.MIN, size, ir.apply(Op.SUB, rows, row)),
              blocks,
              band.identities,
              blocks);
          if (kind.carriesError()) {
            across(band.width, k -> kind.endBlock(totals, blocks, k));
          }
        });
    return kind.carriesError() ? totals : blocks;
  }

  private void merge(Band band, Operand a, Operand b, Operand target) {
    if (merger == null) {
      merger =
          outliner.define(
              "merge",
              4,
              p -> {
                across(
                    p.get(0),
                    k ->
                        kind.store(
                            p.get(3),
                            k,
                            kind.combine(kind.load(p.get(1), k), kind.load(p.get(2), k))));
                return List.of();
              });
    }
    outliner.call(merger, band.width, a, b, target);
  }

  private void across(Operand width, Consumer<Operand> body) {
    ir.each(true, List.of(narrow == null ? width : narrow), k -> body.accept(k.getFirst()));
  }

  private Operand isLong(Operand count) {
    return ir.apply(Op.GT, count, Constant.i64(SumOrder.LONGEST_RUN));
  }

  private Operand plus(Operand a, Operand b) {
    return ir.apply(Op.ADD, a, b);
  }
}
