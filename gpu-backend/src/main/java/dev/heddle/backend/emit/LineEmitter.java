package dev.heddle.backend.emit;

import dev.heddle.language.array.SumOrder;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Emits a {@link Statement.Reduce.Extent#VECTOR_LINE}. The work-items take turns, and each fills
 * the vectors from its own line, in the {@link SumOrder}.
 */
final class LineEmitter {
  private static final Value ZERO = Value.i64(0);
  private static final int REGISTER_BYTES = 64;

  /** The work-items' lines are written out side by side if they take so many statements in all. */
  private static final int LARGEST_UNROLLED = 320;

  private final LlvmBuilder code;
  private final Arithmetic arithmetic;
  private final Shuffles shuffles;
  private final Statement.Reduce line;
  private final LineElements elements;
  private final Runnable poll;
  private final Op combiner;
  private final ScalarType type;
  private final boolean isOrdered;

  /** The type of partial results: 32 bits for an integer sum whose strips cannot overflow that. */
  private final ScalarType partial;

  LineEmitter(LlvmBuilder code, Statement.Reduce line, LineElements elements, Runnable poll) {
    this.code = code;
    this.line = line;
    this.elements = elements;
    this.poll = poll;
    arithmetic = new Arithmetic(code);
    shuffles = new Shuffles(code);
    combiner = line.reduction().combiner();
    type = line.element().type();
    isOrdered = line.reduction().dependsOnOrder(type);
    partial =
        isIntegerSum()
                && type.bytes() == Long.BYTES
                && type.isSigned()
                && elements.magnitude()
                        * Math.min(RowPositions.STRIP, knownLength(RowPositions.STRIP))
                    <= Integer.MAX_VALUE
            ? ScalarType.I32
            : type;
  }

  private boolean isIntegerSum() {
    return combiner == Op.ADD && type.isInteger();
  }

  private long knownLength(long otherwise) {
    return line.shape().getFirst() instanceof Constant length ? length.bits() : otherwise;
  }

  Value emit(Value mask, StridedAccess strided) {
    int width = mask.lanes();
    long length = knownLength(Long.MAX_VALUE);
    if (width == 1) {
      return reduce(operand -> strided.inLane(operand, ZERO));
    } else if (!isOrdered
        && mask.isAllTrue()
        && length % freeLanes() == 0
        && length / freeLanes() <= LARGEST_UNROLLED / (width * elements.size())) {
      List<Value> partials = new ArrayList<>();
      Map<Buffer, Value> ahead = elements.aheadOfRows(strided, width);
      for (int lane = 0; lane < width; lane++) {
        Value number = Value.i64(lane);
        LineElements.Source source = elements.of(operand -> strided.inLane(operand, number), ahead);
        partials.add(
            LongStream.range(0, length / freeLanes())
                .mapToObj(step -> free(source, Value.i64(step * freeLanes()), null))
                .reduce(this::combine)
                .orElseThrow());
      }
      return arithmetic.convert(shuffles.reduceEach(partials, this::combine), type);
    }
    LlvmBuilder.Slot results = code.slot(Value.constant(type, 0, width));
    code.eachLane(
        mask,
        lane -> {
          Value result = reduce(operand -> strided.inLane(operand, lane));
          code.set(results, code.insert(code.get(results), result, lane));
        });
    return code.get(results);
  }

  private Value reduce(Function<Operand, Value> operands) {
    Value count = operands.apply(line.shape().getFirst());
    LineElements.Source source = elements.of(operands, Map.of());
    if (!isOrdered) {
      return inAnyOrder(count, source);
    }
    LlvmBuilder.Slot result = code.slot(type, 1);
    code.ifElse(
        code.compare("sle", count, Value.i64(SumOrder.LONGEST_RUN)),
        () -> code.set(result, untiled(count, source)),
        () -> code.set(result, tiled(count, source)));
    return code.get(result);
  }

  private Value combine(Value a, Value b) {
    return arithmetic.apply(combiner, a, b);
  }

  private Value identity(ScalarType of, int lanes) {
    return Value.constant(of, line.reduction().identity(of), lanes);
  }

  private void take(LlvmBuilder.Slot soFar, Value value) {
    code.set(soFar, combine(code.get(soFar), value));
  }

  /** Two registers of partial results, or one once neighbours are added. */
  private int freeLanes() {
    return Math.min(SumOrder.LANES, 2 * REGISTER_BYTES / partial.bytes());
  }

  /** LLVM makes the sum of neighbouring products of narrow integers one instruction. */
  private Value free(LineElements.Source source, Value at, @Nullable Value mask) {
    Value vector = arithmetic.convert(source.get(at, freeLanes(), mask), partial);
    int half = vector.lanes() / 2;
    return isIntegerSum()
        ? combine(code.shuffle(vector, 0, 2, half), code.shuffle(vector, 1, 2, half))
        : vector;
  }

  private Value inAnyOrder(Value count, LineElements.Source source) {
    LlvmBuilder.Slot total = code.slot(identity(type, 1));
    code.pieces(
        ZERO,
        count,
        Value.i64(RowPositions.STRIP),
        (first, end) -> {
          LlvmBuilder.Slot lanes =
              code.slot(identity(partial, isIntegerSum() ? freeLanes() / 2 : freeLanes()));
          code.sweep(first, end, freeLanes(), (at, mask) -> take(lanes, free(source, at, mask)));
          take(
              total,
              arithmetic.convert(
                  shuffles.reduceEach(List.of(code.get(lanes)), this::combine), type));
          if (knownLength(Long.MAX_VALUE) > RowPositions.STRIP) {
            poll.run();
          }
        });
    return code.get(total);
  }

  /** Combines {@code count} parts of a vector, from the first to the last. */
  private Value inOrder(Value vector, int count) {
    int size = vector.lanes() / count;
    return IntStream.range(0, count)
        .mapToObj(part -> code.shuffle(vector, part * size, 1, size))
        .reduce(this::combine)
        .orElseThrow();
  }

  /** The same lane by lane, after {@code start}. A lane that holds the identity changes nothing. */
  private Value takeLanes(Value start, Value vector) {
    return IntStream.range(0, vector.lanes())
        .mapToObj(lane -> code.lane(vector, Value.i64(lane)))
        .reduce(start, this::combine);
  }

  /** For more than {@link SumOrder#SHORT} elements. */
  private Value untiled(Value count, LineElements.Source source) {
    int width = SumOrder.LINE_LANES;
    Value main = code.binary("and", count, Value.i64(-width));
    LlvmBuilder.Slot total = code.slot(identity(type, 1));
    code.pieces(
        ZERO,
        main,
        Value.i64(SumOrder.LINE_BLOCK),
        (first, end) -> {
          LlvmBuilder.Slot lanes = code.slot(identity(type, width));
          code.count(first, end, Value.i64(width), at -> take(lanes, source.get(at, width, null)));
          take(
              total,
              inOrder(
                  inOrder(code.get(lanes), width / SumOrder.LINE_GROUPS), SumOrder.LINE_GROUPS));
        });
    code.ifElse(
        code.compare("slt", main, count),
        () ->
            take(
                total,
                takeLanes(
                    identity(type, 1),
                    source.get(
                        main, width, code.firstLanes(code.binary("sub", count, main), width)))),
        () -> {});
    return code.get(total);
  }

  /**
   * The second fold takes the tiles' results as its rows. Folding one tile alone changes nothing.
   */
  private Value tiled(Value count, LineElements.Source source) {
    int width = SumOrder.LANES;
    Value rows =
        code.call(
            "llvm.smax",
            Value.i64(SumOrder.FEWEST_TILE_ROWS),
            code.binary(
                "udiv",
                code.binary("add", count, Value.i64(SumOrder.MOST_PARTIALS - 1)),
                Value.i64(SumOrder.MOST_PARTIALS)));
    Value tile = code.binary("mul", rows, Value.i64(width));
    Value foldsTwice =
        code.compare("sgt", count, code.binary("mul", rows, Value.i64(SumOrder.LONGEST_RUN)));
    Value outerTile =
        code.binary(
            "mul",
            tile,
            code.select(foldsTwice, Value.i64(SumOrder.FEWEST_TILE_ROWS), Value.i64(1)));
    String partials =
        "ptr "
            + code.allocate("[" + SumOrder.LONGEST_RUN * type.bytes() + " x i8]", REGISTER_BYTES);
    LlvmBuilder.Slot stored = code.slot(ZERO);
    code.pieces(
        ZERO,
        count,
        outerTile,
        (start, stop) -> {
          Value folded =
              run(
                  start,
                  stop,
                  tile,
                  (outer, first, end) ->
                      code.pieces(
                          first,
                          end,
                          tile,
                          (top, bottom) -> {
                            take(
                                outer,
                                run(
                                    top,
                                    bottom,
                                    Value.i64(width),
                                    (block, from, to) ->
                                        code.sweep(
                                            from,
                                            to,
                                            width,
                                            (at, mask) ->
                                                take(block, source.get(at, width, mask)))));
                            poll.run();
                          }));
          code.store(folded, code.element(partials, type, code.get(stored)));
          code.set(stored, code.binary("add", code.get(stored), Value.i64(width)));
        });
    LlvmBuilder.Slot result = code.slot(type, 1);
    code.ifElse(
        code.compare("sle", code.get(stored), Value.i64(SumOrder.SHORT)),
        () -> code.set(result, takeLanes(identity(type, 1), code.load(type, width, partials))),
        // The partial results fill whole vectors, so the masked one is never reached.
        () ->
            code.set(
                result,
                untiled(
                    code.get(stored),
                    (at, lanes, _) -> code.load(type, lanes, code.element(partials, type, at)))));
    return code.get(result);
  }

  /** Takes the rows from one position up to another into a block. */
  private interface Rows {
    void take(LlvmBuilder.Slot block, Value from, Value to);
  }

  /** A run in each lane, whose rows are {@code row} positions apart. */
  private Value run(Value from, Value to, Value row, Rows rows) {
    int width = SumOrder.LANES;
    LlvmBuilder.Slot total = code.slot(identity(type, width));
    LlvmBuilder.Slot block = code.slot(identity(type, width));
    code.pieces(
        from,
        to,
        code.binary("mul", row, Value.i64(SumOrder.BLOCK)),
        (first, end) -> {
          rows.take(block, first, end);
          if (combiner == Op.ADD) {
            endBlock(total, block);
          }
        });
    return code.get(combiner == Op.ADD ? total : block);
  }

  /** Adds a block to the total. What that loses, if it is finite, starts the next block. */
  private void endBlock(LlvmBuilder.Slot total, LlvmBuilder.Slot block) {
    Value before = code.get(total);
    Value added = code.get(block);
    Value next = code.binary("fadd", before, added);
    Value taken = code.binary("fsub", next, before);
    Value lost =
        code.binary(
            "fadd",
            code.binary("fsub", before, code.binary("fsub", next, taken)),
            code.binary("fsub", added, taken));
    Value isFinite =
        arithmetic.apply(Typing.resolve(Op.ISFINITE, List.of(type)), List.of(lost), false);
    code.set(block, code.select(isFinite, lost, lost.like(0)));
    code.set(total, next);
  }
}
