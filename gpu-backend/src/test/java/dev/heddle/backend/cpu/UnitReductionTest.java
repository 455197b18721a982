package dev.heddle.backend.cpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.SumOrder;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Subscript;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A unit's reductions give the bits of the {@link SumOrder}, which is written out here again. */
class UnitReductionTest {
  private static final Constant ONE = Constant.i64(1);
  private static final long[] LONG_LINES = {
    255, 256, 257, 511, 530, 1023, 1024, 1025, 1057, 2048, 4095, 4096, 4097, 5121, 40_000, 131_072,
    131_073, 300_001
  };

  private final BuiltUnit u = new BuiltUnit();
  private final IrBuilder ir = u.ir;

  @AfterEach
  void close() {
    u.close();
  }

  private record Order(Reduction reduction, ScalarType type) {
    long combine(long a, long b) {
      return Operation.of(reduction.combiner(), type).apply(a, b, 0);
    }

    long inOrder(long first, long end, long step, LongUnaryOperator element) {
      long soFar = reduction.identity(type);
      for (long k = first; k < end; k += step) {
        soFar = combine(soFar, element.applyAsLong(k));
      }
      return soFar;
    }

    long line(long count, LongUnaryOperator element) {
      if (count > SumOrder.LONGEST_RUN) {
        long tile = SumOrder.LANES * SumOrder.tileRows(count);
        return line(
            SumOrder.LANES * SumOrder.tiles(count),
            p ->
                run(
                    p / SumOrder.LANES * tile + p % SumOrder.LANES,
                    Math.min(count, (p / SumOrder.LANES + 1) * tile),
                    element));
      }
      long main = SumOrder.mainLength(count);
      long blocks =
          inOrder(
              0,
              main,
              SumOrder.LINE_BLOCK,
              block ->
                  inOrder(
                      0,
                      SumOrder.LINE_GROUPS,
                      1,
                      group ->
                          inOrder(
                              group,
                              SumOrder.LINE_LANES,
                              SumOrder.LINE_GROUPS,
                              lane ->
                                  inOrder(
                                      block + lane,
                                      Math.min(main, block + SumOrder.LINE_BLOCK),
                                      SumOrder.LINE_LANES,
                                      element))));
      return combine(blocks, inOrder(main, count, 1, element));
    }

    private long run(long first, long end, LongUnaryOperator element) {
      if (reduction != Reduction.SUM || !type.isFloat()) {
        return inOrder(first, end, SumOrder.LANES, element);
      }
      long size = (long) SumOrder.BLOCK * SumOrder.LANES;
      long total = 0;
      long block = 0;
      for (long start = first; start < end; start += size) {
        for (long k = start; k < Math.min(end, start + size); k += SumOrder.LANES) {
          block = combine(block, element.applyAsLong(k));
        }
        long next = combine(total, block);
        long taken = minus(next, total);
        block = combine(minus(total, minus(next, taken)), minus(block, taken));
        total = next;
      }
      return total;
    }

    private long minus(long a, long b) {
      return Operation.of(Op.SUB, type).apply(a, b, 0);
    }
  }

  private Operand reduce(
      Order order,
      List<Operand> shape,
      Function<List<Operand>, List<Subscript>> subscripts,
      Operand offset) {
    return ir.reduce(
        order.reduction,
        Statement.Reduce.Extent.LINE,
        order.type,
        shape,
        at -> ir.load(Buffer.heap(order.type), offset, subscripts.apply(at)));
  }

  @ParameterizedTest
  @CsvSource({
    "SUM, F64",
    "SUM, F32",
    "PROD, F64",
    "SUM, I64",
    "PROD, U64",
    "MIN, F32",
    "MAX, F64",
    "MAX, I8",
    "MIN, U16",
    "MIN, I32",
    "ANY, BOOL",
    "ALL, BOOL"
  })
  void aLineOfAnyLengthAndStride(Reduction reduction, ScalarType type) {
    Order order = new Order(reduction, type);
    u.compile(() -> {
      Operand stride = u.input(2);
      return List.of(
          reduce(order, List.of(u.input(1)), at -> BuiltUnit.subscripts(at, stride), u.input(0)));
    });
    BuiltUnit.Elements a = u.random(type, 700_000);
    for (long count :
        LongStream.concat(LongStream.range(0, 100), LongStream.of(LONG_LINES)).toArray()) {
      for (long stride : new long[] {1, 2, -1, 0}) {
        long first = stride < 0 ? count : 1;
        assertEquals(
            order.line(count, k -> a.get(first + k * stride)),
            u.run(a.offset() + first, count, stride),
            count + " with stride " + stride);
      }
    }
  }

  @Test
  void aLineThatIsFoldedTwice() {
    Order order = new Order(Reduction.SUM, ScalarType.F32);
    u.compile(() -> {
      Operand pitch = u.input(3);
      return List.of(
          reduce(
              order,
              List.of(u.input(1), u.input(2)),
              at -> BuiltUnit.subscripts(at, pitch, ONE),
              u.input(0)));
    });
    BuiltUnit.Elements a = u.random(order.type, 20_000);
    for (long[] shape :
        new long[][] {
          {0, 5, 5}, {5, 0, 0}, {3, 4, 5}, {7, 9, 9}, {40, 41, 50}, {1000, 3, 4}, {4200, 4099, 1}
        }) {
      assertEquals(
          order.line(shape[0] * shape[1], k -> a.get(k / shape[1] * shape[2] + k % shape[1])),
          u.run(a.offset(), shape[0], shape[1], shape[2]),
          Arrays.toString(shape));
    }
  }

  /** {@code dense} is the axis of the matrix whose stride is a constant 1, if any. */
  @ParameterizedTest
  @CsvSource({
    "SUM, F64, 0",
    "SUM, F64, 1",
    "SUM, F32, 0",
    "SUM, F32, 1",
    "SUM, F64, 2",
    "PROD, F32, 0",
    "MAX, I16, 0",
    "MAX, F32, 1",
    "ANY, BOOL, 0"
  })
  void alongAnAxis(Reduction reduction, ScalarType type, int dense) {
    Order order = new Order(reduction, type);
    u.compile(() -> {
      List<Operand> in =
          IntStream.range(0, 6).mapToObj(i -> i == 4 + dense ? ONE : u.input(i)).toList();
      ir.each(
          false,
          List.of(in.get(2)),
          at ->
              ir.store(
                  Buffer.heap(type),
                  in.get(0),
                  BuiltUnit.subscripts(at, ONE),
                  reduce(
                      order,
                      List.of(in.get(3)),
                      k ->
                          BuiltUnit.subscripts(
                              List.of(at.getFirst(), k.getFirst()), in.get(4), in.get(5)),
                      in.get(1))));
      return List.of();
    });
    BuiltUnit.Elements a = u.random(type, 900_000);
    for (long lines : new long[] {0, 1, 3, 10, 16, 37, 70, 1700}) {
      for (long length : new long[] {0, 1, 5, 32, 33, 48, 300, 1024, 1025, 5000, 140_000}) {
        if (lines * length < 500_000) {
          long apart = dense == 1 ? length + 1 : dense == 0 ? 1 : 2;
          long step = dense == 1 ? 1 : lines + 1;
          BuiltUnit.Elements out = u.random(type, lines + 1);
          long[] expected = out.all();
          for (int i = 0; i < lines; i++) {
            long first = i * apart;
            expected[i] = order.line(length, k -> a.get(first + k * step));
          }
          u.run(out.offset(), a.offset(), lines, length, apart, step);
          assertArrayEquals(expected, out.all(), lines + " lines of " + length);
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"3, 3", "100, 3", "100, 32", "2, 33", "20, 64", "5, 2000", "3, 140000", "40, 1100"})
  void constantShapes(long lines, long length) {
    Order order = new Order(Reduction.SUM, ScalarType.F64);
    u.compile(() -> {
      Operand out = u.input(0);
      Operand in = u.input(1);
      ir.each(
          false,
          List.of(Constant.i64(lines)),
          at ->
              ir.store(
                  Buffer.heap(order.type),
                  out,
                  BuiltUnit.subscripts(at, ONE),
                  reduce(
                      order,
                      List.of(Constant.i64(length)),
                      k ->
                          BuiltUnit.subscripts(
                              List.of(at.getFirst(), k.getFirst()), Constant.i64(length), ONE),
                      in)));
      ir.each(
          false,
          List.of(Constant.i64(lines)),
          at ->
              ir.store(
                  Buffer.heap(order.type),
                  ir.apply(Op.ADD, out, Constant.i64(lines)),
                  BuiltUnit.subscripts(at, ONE),
                  reduce(
                      order,
                      List.of(Constant.i64(length)),
                      k ->
                          BuiltUnit.subscripts(
                              List.of(at.getFirst(), k.getFirst()), ONE, Constant.i64(lines)),
                      in)));
      return List.of(
          reduce(
              order,
              List.of(Constant.i64(lines), Constant.i64(length)),
              at -> BuiltUnit.subscripts(at, Constant.i64(length), ONE),
              in));
    });
    BuiltUnit.Elements a = u.random(order.type, lines * length);
    BuiltUnit.Elements out = u.random(order.type, 2 * lines);
    assertEquals(order.line(lines * length, a::get), u.run(out.offset(), a.offset()));
    assertArrayEquals(
        LongStream.range(0, 2 * lines)
            .map(i ->
                order.line(length, k -> a.get(i < lines ? i * length + k : i - lines + k * lines)))
            .toArray(),
        out.all());
  }
}
