package dev.heddle.language.pass;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.SumOrder;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Reduces with vectors along the line, in the {@link SumOrder}. A short line with the expected
 * strides is reduced as it is computed. Any other is computed a block at a time into the stack,
 * where code that all reductions of its kind share takes over.
 */
final class VectorReductions {
  /** Up to this length the partial results fit the stack, and one thread does it all. */
  static final long LONGEST_SERIAL = (long) SumOrder.LONGEST_RUN * SumOrder.FEWEST_TILE_ROWS;

  private static final Constant ZERO = Constant.i64(0);
  private static final Constant LANES = Constant.i64(SumOrder.LANES);
  private static final Constant LONGEST_RUN = Constant.i64(SumOrder.LONGEST_RUN);

  /** The elements after which each lane of a tile carries its rounding error. */
  private static final Constant CHUNK = Constant.i64((long) SumOrder.BLOCK * SumOrder.LANES);

  private final IrBuilder ir;
  private final Outliner outliner;
  private final Map<ReductionKind, Outliner.Outlined> accumulators = new HashMap<>();
  private final Map<ReductionKind, Outliner.Outlined> finishers = new HashMap<>();
  private int buffers;

  VectorReductions(IrBuilder ir, Outliner outliner) {
    this.ir = ir;
    this.outliner = outliner;
  }

  /** For a reduction that is neither a mean nor gives a position. */
  Operand reduce(Statement.Reduce reduce, LoopNest nest) {
    ReductionKind kind = new ReductionKind(ir, reduce.reduction(), reduce.element().type());
    BiFunction<List<Operand>, Map<Operand, Constant>, Operand> element =
        (position, assumed) -> {
          LoopNest.Copy copy = nest.copy(position, assumed);
          copy.statements().forEach(ir::emit);
          return copy.operands().apply(reduce.element());
        };
    Operand count = ir.size(reduce.shape());
    Variable result = ir.slot(kind.identity());
    Map<Operand, Constant> assumed = nest.assumptions(1);
    Operand isDirect =
        reduce.shape().size() > 1
            ? Constant.FALSE
            : or(
                ir.apply(Op.LE, count, Constant.i64(SumOrder.SHORT)),
                ir.apply(Op.AND, ir.apply(Op.LE, count, LONGEST_RUN), nest.holds(assumed)));
    ir.branch(
        isDirect,
        () ->
            ir.assign(
                result,
                evaluate(
                    "line",
                    () ->
                        shortLine(
                            kind,
                            count,
                            k -> element.apply(List.of(k), assumed),
                            k -> element.apply(List.of(k), Map.of())))),
        () -> {
          Outliner.Outlined fill =
              outliner.define(
                  "fill",
                  3,
                  p -> {
                    nest.visit(
                        p.get(0),
                        p.get(1),
                        true,
                        (position, flat, known) ->
                            kind.store(
                                ir.apply(Op.SUB, p.get(2), p.get(0)),
                                flat,
                                element.apply(position, known)));
                    return List.of();
                  });
          ir.assign(result, evaluate("reduce", () -> inBlocks(kind, count, nest, fill)));
        });
    return result;
  }

  private Operand evaluate(String name, Supplier<Operand> body) {
    return outliner.call(outliner.define(name, 0, _ -> List.of(body.get()))).getFirst();
  }

  private Operand inBlocks(
      ReductionKind kind, Operand count, LoopNest nest, Outliner.Outlined fill) {
    Outliner.Outlined fold =
        outliner.define(
            "fold",
            3,
            p -> {
              Operand block = kind.scratch(CHUNK.bits());
              foldTiles(
                  kind,
                  count,
                  p.get(0),
                  p.get(1),
                  p.get(2),
                  (first, end) -> {
                    outliner.call(fill, first, end, block);
                    return block;
                  });
              return List.of();
            });
    Operand line = kind.scratch(SumOrder.LONGEST_RUN);
    Variable result = ir.slot(kind.identity());
    ir.branch(
        ir.apply(Op.LE, count, LONGEST_RUN),
        () -> {
          outliner.call(fill, ZERO, count, line);
          ir.assign(result, finish(kind, line, count));
        },
        () -> {
          Operand tile = kind.tileSize(count);
          Operand tiles = ir.parts(count, tile);
          Operand partials = ir.apply(Op.MUL, tiles, LANES);
          ir.branch(
              ir.apply(Op.LE, partials, LONGEST_RUN),
              () -> {
                outliner.call(fold, ZERO, tiles, line);
                ir.assign(result, finish(kind, line, partials));
              },
              () -> {
                List<Variable> block =
                    ir.call(
                        Callee.Primitive.ALLOCATE,
                        List.of(
                            ir.apply(Op.MUL, partials, Constant.i64(kind.type().bytes())),
                            Constant.FALSE,
                            Constant.i64(RuntimeWords.SCRATCH_REQUEST)),
                        List.of(ScalarType.I64, ScalarType.I64));
                Operand at = kind.offsetOf(block.getLast());
                outliner.callInParallel(fold, 1, tiles, ir.apply(Op.MUL, tile, nest.cost()), at);
                ir.assign(result, finish(kind, at, partials));
                ir.call(Callee.Primitive.RELEASE, block.getFirst());
              });
        });
    return result;
  }

  /** Reduces elements in memory, which it overwrites with partial results. */
  private Operand finish(ReductionKind kind, Operand at, Operand count) {
    Outliner.Outlined finisher = finishers.get(kind);
    if (finisher == null) {
      finisher =
          outliner.define(
              "finish",
              2,
              p -> {
                Variable left = ir.slot(p.getLast());
                ir.repeatWhile(
                    () -> ir.apply(Op.GT, left, LONGEST_RUN),
                    () -> {
                      Operand length = ir.snapshot(left);
                      Operand tiles = ir.parts(length, kind.tileSize(length));
                      foldTiles(
                          kind,
                          length,
                          ZERO,
                          tiles,
                          p.getFirst(),
                          (first, _) -> ir.apply(Op.ADD, p.getFirst(), first));
                      ir.assign(left, ir.apply(Op.MUL, tiles, LANES));
                    });
                UnaryOperator<Operand> element = k -> kind.load(p.getFirst(), k);
                return List.of(shortLine(kind, ir.snapshot(left), element, element));
              });
      finishers.put(kind, finisher);
    }
    return outliner.call(finisher, at, count).getFirst();
  }

  /** {@code elements} gives the offset of those from one number up to another. */
  private void foldTiles(
      ReductionKind kind,
      Operand count,
      Operand begin,
      Operand end,
      Operand partials,
      BinaryOperator<Operand> elements) {
    Operand size = kind.tileSize(count);
    Operand runs = kind.scratch(2L * SumOrder.LANES);
    ir.repeat(
        ir.apply(Op.SUB, end, begin),
        k -> {
          Operand tile = ir.apply(Op.ADD, begin, k);
          Operand start = ir.apply(Op.MUL, tile, size);
          Operand stop = ir.apply(Op.MIN, ir.apply(Op.ADD, start, size), count);
          lanes(
              LANES,
              lane -> {
                kind.store(runs, lane, kind.identity());
                kind.store(ir.apply(Op.ADD, runs, LANES), lane, kind.identity());
              });
          ir.repeat(
              ir.parts(ir.apply(Op.SUB, stop, start), CHUNK),
              chunk -> {
                Operand first = ir.apply(Op.ADD, start, ir.apply(Op.MUL, chunk, CHUNK));
                Operand last = ir.apply(Op.MIN, ir.apply(Op.ADD, first, CHUNK), stop);
                outliner.call(
                    accumulator(kind),
                    elements.apply(first, last),
                    ir.apply(Op.SUB, last, first),
                    runs);
              });
          lanes(
              LANES,
              lane ->
                  kind.store(
                      ir.apply(Op.ADD, partials, ir.apply(Op.MUL, tile, LANES)),
                      lane,
                      kind.combine(
                          kind.load(ir.apply(Op.ADD, runs, LANES), lane), kind.load(runs, lane))));
        });
  }

  /** Takes a chunk into the runs of a tile: for each lane a block, and after those a total. */
  private Outliner.Outlined accumulator(ReductionKind kind) {
    return accumulators.computeIfAbsent(
        kind,
        _ ->
            outliner.define(
                "accumulate",
                3,
                p -> {
                  Operand runs = p.get(2);
                  Buffer blocks = registers(kind, SumOrder.LANES);
                  Operand rows = ir.apply(Op.FLOOR_DIV, p.get(1), LANES);
                  lanes(LANES, lane -> ir.store(blocks, lane, kind.load(runs, lane)));
                  ir.repeat(
                      rows,
                      row -> {
                        Operand at = ir.apply(Op.ADD, p.get(0), ir.apply(Op.MUL, row, LANES));
                        lanes(
                            LANES,
                            lane ->
                                ir.store(
                                    blocks,
                                    lane,
                                    kind.combine(ir.load(blocks, lane), kind.load(at, lane))));
                      });
                  lanes(LANES, lane -> kind.store(runs, lane, ir.load(blocks, lane)));
                  Operand rest = ir.apply(Op.ADD, p.get(0), ir.apply(Op.MUL, rows, LANES));
                  ir.repeat(
                      ir.apply(Op.MOD, p.get(1), LANES),
                      lane ->
                          kind.store(
                              runs,
                              lane,
                              kind.combine(kind.load(runs, lane), kind.load(rest, lane))));
                  if (kind.carriesError()) {
                    Operand totals = ir.apply(Op.ADD, runs, LANES);
                    lanes(LANES, lane -> kind.endBlock(totals, runs, lane));
                  }
                  return List.of();
                }));
  }

  /** {@code inLanes} and {@code inTail} both give an element. */
  private Operand shortLine(
      ReductionKind kind,
      Operand count,
      UnaryOperator<Operand> inLanes,
      UnaryOperator<Operand> inTail) {
    Constant width = Constant.i64(SumOrder.LINE_LANES);
    Constant size = Constant.i64(SumOrder.LINE_BLOCK);
    Operand main = kind.mainLength(count);
    Buffer sums = registers(kind, SumOrder.LINE_LANES);
    Buffer groups = registers(kind, SumOrder.LINE_GROUPS);
    Variable total = ir.slot(kind.identity());
    ir.repeat(
        ir.parts(main, size),
        block -> {
          Operand first = ir.apply(Op.MUL, block, size);
          lanes(width, lane -> ir.store(sums, lane, kind.identity()));
          ir.repeat(
              ir.apply(Op.FLOOR_DIV, ir.apply(Op.MIN, size, ir.apply(Op.SUB, main, first)), width),
              row -> {
                Operand at = ir.apply(Op.ADD, first, ir.apply(Op.MUL, row, width));
                lanes(
                    width,
                    lane ->
                        ir.store(
                            sums,
                            lane,
                            kind.combine(
                                ir.load(sums, lane), inLanes.apply(ir.apply(Op.ADD, at, lane)))));
              });
          lanes(
              Constant.i64(SumOrder.LINE_GROUPS),
              group -> ir.store(groups, group, everyNth(kind, sums, group, SumOrder.LINE_GROUPS)));
          ir.assign(total, kind.combine(total, everyNth(kind, groups, ZERO, 1)));
        });
    Variable tail = ir.slot(kind.identity());
    ir.repeat(
        ir.apply(Op.SUB, count, main),
        k -> ir.assign(tail, kind.combine(tail, inTail.apply(ir.apply(Op.ADD, main, k)))));
    return kind.combine(total, tail);
  }

  private Operand everyNth(ReductionKind kind, Buffer values, Operand first, int step) {
    Operand soFar = ir.load(values, first);
    for (int at = step; at < values.size(); at += step) {
      soFar = kind.combine(soFar, ir.load(values, ir.apply(Op.ADD, first, Constant.i64(at))));
    }
    return soFar;
  }

  private void lanes(Constant count, Consumer<Operand> body) {
    ir.each(true, List.of(count), lane -> body.accept(lane.getFirst()));
  }

  private Operand or(Operand a, Operand b) {
    return ir.apply(Op.OR, a, b);
  }

  private Buffer registers(ReductionKind kind, int count) {
    return new Buffer(buffers++, "lanes", kind.type(), Buffer.Space.PRIVATE, count, Access.RW);
  }
}
