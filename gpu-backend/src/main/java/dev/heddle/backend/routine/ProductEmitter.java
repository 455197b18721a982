package dev.heddle.backend.routine;

import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.array.SumOrder;
import dev.heddle.language.scalar.ScalarType;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Emits the function that computes one tile of a product of matrices, in the {@link SumOrder}. It
 * takes its memory, which starts with the {@link Word}s, and the tile's top, bottom, left and
 * right.
 *
 * <p>For each run of the depth, the tile's part of {@code b} is packed into panels of two
 * registers, which stay in the second cache. {@link #ROWS} rows of {@code a} then stay in the
 * first, and meet each panel with their sums in registers.
 */
public final class ProductEmitter {
  /** Twelve sums keep two units busy, and leave four of sixteen registers for the operands. */
  public static final int ROWS = 6;

  /** In bytes, as is the next. */
  public static final int WIDEST_PANEL = 128;

  public static final int WIDEST_TILE = 1024;

  private static final int DEPTH = SumOrder.PRODUCT_DEPTH;
  private static final int EDGE_AT = 128;
  private static final int ROWS_AT = EDGE_AT + ROWS * WIDEST_PANEL;
  private static final int PANELS_AT = ROWS_AT + ROWS * DEPTH * Long.BYTES;
  public static final int MEMORY_BYTES = PANELS_AT + DEPTH * WIDEST_TILE;

  public static final String PASSES =
      "function(lower-expect,sroa,early-cse,simplifycfg,loop-mssa(loop-rotate,licm),instcombine<no-verify-fixpoint>,simplifycfg)";

  /** The arguments of {@link Callee.Primitive#MULTIPLY} after the first. */
  public enum Word {
    RESULT,
    A,
    A_DOWN,
    A_ACROSS,
    B,
    B_DOWN,
    B_ACROSS,
    ROWS,
    COLUMNS,
    DEPTH
  }

  private static final Value ZERO = Value.i64(0);
  private static final Value ONE = Value.i64(1);
  private static final String MEMORY = "ptr %memory";

  private final LlvmBuilder code = new LlvmBuilder();
  private final Map<Word, Value> words = new EnumMap<>(Word.class);
  private final ScalarType type;
  private final int lanes;

  /** Part of a matrix: its first element, and its strides. */
  private record Block(String first, Value down, Value across) {}

  public ProductEmitter(ScalarType type, Machine machine) {
    this.type = type;
    lanes =
        (machine.vectorBytes() == 16 && machine.vectorRegisters() == 32 ? 4 : 2)
            * machine.vectorBytes()
            / type.bytes();
  }

  public static boolean suits(ScalarType type) {
    return switch (type) {
      case F32, F64 -> true;
      case BOOL, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16 -> false;
    };
  }

  public String module(String symbol) {
    for (Word word : Word.values()) {
      words.put(word, code.load(ScalarType.I64, 1, code.word(MEMORY, word.ordinal())));
    }
    Value top = new Value("%top", ScalarType.I64, 1);
    Value left = new Value("%left", ScalarType.I64, 1);
    Value height = minus(new Value("%bottom", ScalarType.I64, 1), top);
    Value width = minus(new Value("%right", ScalarType.I64, 1), left);
    Block a = new Block(start(Word.A), get(Word.A_DOWN), get(Word.A_ACROSS));
    Block b = new Block(start(Word.B), get(Word.B_DOWN), get(Word.B_ACROSS));
    Block result = from(new Block(start(Word.RESULT), get(Word.COLUMNS), ONE), top, left);
    // A depth of 0 still has a run, which gives zeros.
    code.count(
        ZERO,
        code.call("llvm.smax", get(Word.DEPTH), ONE),
        Value.i64(DEPTH),
        first -> {
          Value depth = least(minus(get(Word.DEPTH), first), DEPTH);
          pack(from(b, first, left), depth, width);
          code.count(
              ZERO,
              height,
              Value.i64(ROWS),
              row -> {
                Value rows = least(minus(height, row), ROWS);
                Block part = near(from(a, code.binary("add", top, row), first), rows, depth, width);
                code.count(
                    ZERO,
                    width,
                    Value.i64(lanes),
                    column ->
                        multiply(
                            part,
                            panel(column, depth),
                            depth,
                            from(result, row, column),
                            rows,
                            least(minus(width, column), lanes),
                            code.compare("eq", first, ZERO)));
              });
        });
    code.end("ret void");
    return code.function(
        "define void @"
            + symbol
            + "(ptr align 64 %memory, i64 %top, i64 %bottom, i64 %left, i64 %right) nounwind \"min-legal-vector-width\"=\"512\" \"prefer-vector-width\"=\"512\"");
  }

  private Value get(Word word) {
    return Objects.requireNonNull(words.get(word));
  }

  private String start(Word offset) {
    return RuntimeFunctions.pointer(code, code.binary("mul", get(offset), Value.i64(type.bytes())));
  }

  private Value minus(Value a, Value b) {
    return code.binary("sub", a, b);
  }

  private Value least(Value a, long b) {
    return code.call("llvm.smin", a, Value.i64(b));
  }

  private String at(Block block, Value row, Value column) {
    return code.element(
        code.element(block.first, type, code.binary("mul", row, block.down)),
        type,
        code.binary("mul", column, block.across));
  }

  private Block from(Block block, Value row, Value column) {
    return new Block(at(block, row, column), block.down, block.across);
  }

  private String area(int offset) {
    return code.element(MEMORY, ScalarType.U8, Value.i64(offset));
  }

  private Block panel(Value column, Value depth) {
    return new Block(
        code.element(area(PANELS_AT), type, code.binary("mul", column, depth)),
        Value.i64(lanes),
        ONE);
  }

  private void each(Value count, Consumer<Value> body) {
    code.count(ZERO, count, ONE, body);
  }

  private void copy(int count, String source, String target) {
    code.store(code.load(type, count, source), target);
  }

  /** Lanes past the last column are zeros, since a subnormal number there could be slow. */
  private void pack(Block b, Value depth, Value width) {
    Value whole =
        code.select(
            code.compare("eq", b.across, ONE), code.binary("and", width, Value.i64(-lanes)), ZERO);
    Block dense = new Block(b.first, b.down, ONE);
    each(
        depth,
        k ->
            code.count(
                ZERO,
                whole,
                Value.i64(lanes),
                column -> copy(lanes, at(dense, k, column), at(panel(column, depth), k, ZERO))));
    code.count(
        whole,
        width,
        Value.i64(lanes),
        column -> {
          Block panel = panel(column, depth);
          Block part = from(b, ZERO, column);
          Value columns = least(minus(width, column), lanes);
          code.ifElse(
              code.compare("eq", columns, Value.i64(lanes)),
              () ->
                  each(
                      depth,
                      k -> {
                        for (int lane = 0; lane < lanes; lane++) {
                          copy(1, at(part, k, Value.i64(lane)), at(panel, k, Value.i64(lane)));
                        }
                      }),
              () -> {
                each(depth, k -> code.store(Value.constant(type, 0, lanes), at(panel, k, ZERO)));
                each(
                    columns,
                    lane -> each(depth, k -> copy(1, at(part, k, lane), at(panel, k, lane))));
              });
        });
  }

  /**
   * Rows whose elements lie apart would not stay in the cache, so they are copied if many panels
   * read them.
   */
  private Block near(Block a, Value rows, Value depth, Value width) {
    Value copies =
        code.binary(
            "and",
            code.compare("ne", a.across, ONE),
            code.compare("sgt", width, Value.i64(4L * lanes)));
    Block packed = new Block(area(ROWS_AT), ONE, Value.i64(ROWS));
    code.ifElse(
        copies,
        () -> {
          List<Block> sources = rowsOf(a, rows);
          each(
              depth,
              k -> {
                for (int row = 0; row < ROWS; row++) {
                  copy(1, at(sources.get(row), ZERO, k), at(packed, Value.i64(row), k));
                }
              });
        },
        () -> {});
    return new Block(
        "ptr " + code.let("select " + copies.typed() + ", " + packed.first + ", " + a.first),
        code.select(copies, packed.down, a.down),
        code.select(copies, packed.across, a.across));
  }

  /** The last row stands in for those that are missing. */
  private List<Block> rowsOf(Block a, Value rows) {
    return IntStream.range(0, ROWS)
        .mapToObj(row -> from(a, least(minus(rows, ONE), row), ZERO))
        .toList();
  }

  private void multiply(
      Block a, Block panel, Value depth, Block result, Value rows, Value columns, Value isFirst) {
    Value zeros = Value.constant(type, 0, lanes);
    List<Block> sources = rowsOf(a, rows);
    List<LlvmBuilder.Slot> sums = Stream.generate(() -> code.slot(zeros)).limit(ROWS).toList();
    each(
        depth,
        k -> {
          Value y = code.load(type, lanes, at(panel, k, ZERO));
          for (int row = 0; row < ROWS; row++) {
            Value x = code.splat(code.load(type, 1, at(sources.get(row), ZERO, k)), lanes);
            code.set(sums.get(row), code.call("llvm.fma", x, y, code.get(sums.get(row))));
          }
        });
    Value isWhole =
        code.binary(
            "and",
            code.compare("eq", rows, Value.i64(ROWS)),
            code.compare("eq", columns, Value.i64(lanes)));
    code.ifElse(
        isWhole,
        () -> {
          for (int row = 0; row < ROWS; row++) {
            add(at(result, Value.i64(row), ZERO), code.get(sums.get(row)), isFirst);
          }
        },
        () -> {
          Block edge = new Block(area(EDGE_AT), Value.i64(lanes), ONE);
          for (int row = 0; row < ROWS; row++) {
            code.store(code.get(sums.get(row)), at(edge, Value.i64(row), ZERO));
          }
          each(
              rows,
              row ->
                  code.ifElse(
                      code.compare("eq", columns, Value.i64(lanes)),
                      () ->
                          add(
                              at(result, row, ZERO),
                              code.load(type, lanes, at(edge, row, ZERO)),
                              isFirst),
                      () ->
                          each(
                              columns,
                              column ->
                                  add(
                                      at(result, row, column),
                                      code.load(type, 1, at(edge, row, column)),
                                      isFirst))));
        });
  }

  private void add(String total, Value run, Value isFirst) {
    LlvmBuilder.Slot before = code.slot(run.like(0));
    code.ifElse(isFirst, () -> {}, () -> code.set(before, code.load(type, run.lanes(), total)));
    code.store(code.binary("fadd", code.get(before), run), total);
  }
}
