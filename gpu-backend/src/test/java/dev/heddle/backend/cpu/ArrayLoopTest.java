package dev.heddle.backend.cpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.MathFunction;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A unit's array statements store what plain loops would, and nothing else. */
class ArrayLoopTest {
  private static final Constant ZERO = Constant.i64(0);
  private static final Constant ONE = Constant.i64(1);

  private final BuiltUnit u = new BuiltUnit();
  private final IrBuilder ir = u.ir;

  @AfterEach
  void close() {
    u.close();
  }

  private Operand load(ScalarType type, Operand offset, List<Operand> at, Operand... strides) {
    return ir.load(Buffer.heap(type), offset, BuiltUnit.subscripts(at, strides));
  }

  private void store(Operand value, Operand offset, List<Operand> at, Operand... strides) {
    ir.store(Buffer.heap(value.type()), offset, BuiltUnit.subscripts(at, strides), value);
  }

  /** {@code a += b} on views with the given strides. */
  private void checkUpdate(ScalarType type, long rows, long columns, long[] strides) {
    long middle =
        LongStream.of(strides).map(Math::abs).max().orElseThrow() * rows + 5 * columns + 70;
    BuiltUnit.Elements a = u.random(type, 2 * middle);
    BuiltUnit.Elements b = u.random(type, 2 * middle);
    long[] expected = a.all();
    for (long i = 0; i < rows; i++) {
      for (long j = 0; j < columns; j++) {
        int at = (int) (middle + i * strides[0] + j * strides[1]);
        expected[at] =
            Operation.of(adder(type), type)
                .apply(expected[at], b.get(middle + i * strides[2] + j * strides[3]), 0);
      }
    }
    u.run(
        a.offset() + middle,
        b.offset() + middle,
        rows,
        columns,
        strides[0],
        strides[1],
        strides[2],
        strides[3]);
    assertArrayEquals(
        expected, a.all(), rows + " by " + columns + " with " + Arrays.toString(strides));
  }

  private static Op adder(ScalarType type) {
    return type == ScalarType.BOOL ? Op.XOR : Op.ADD;
  }

  /** {@code known} has constants for some of the inputs of {@link #checkUpdate}. */
  private void compileUpdate(ScalarType type, Map<Integer, Long> known) {
    u.compile(() -> {
      List<Operand> in =
          IntStream.range(0, 8)
              .mapToObj(i -> known.containsKey(i) ? Constant.i64(known.get(i)) : u.input(i))
              .toList();
      ir.each(
          false,
          in.subList(2, 4),
          at ->
              store(
                  ir.apply(
                      adder(type),
                      load(type, in.get(0), at, in.get(4), in.get(5)),
                      load(type, in.get(1), at, in.get(6), in.get(7))),
                  in.get(0),
                  at,
                  in.get(4),
                  in.get(5)));
      return List.of();
    });
  }

  @ParameterizedTest
  @EnumSource(ScalarType.class)
  void updatesInPlaceAtEveryLengthAndStride(ScalarType type) {
    compileUpdate(type, Map.of());
    for (long columns = 0; columns < 140; columns += 1 + columns / 36 * 8) {
      for (long rows : new long[] {0, 1, 3}) {
        checkUpdate(type, rows, columns, new long[] {columns, 1, columns, 1});
        checkUpdate(type, rows, columns, new long[] {columns + 2, 1, 0, 1});
        checkUpdate(type, rows, columns, new long[] {-2 * columns, 2, 1, 0});
      }
    }
  }

  @Test
  void allCoresShareALargeStatementAndPauseForPolls() {
    compileUpdate(ScalarType.F32, Map.of());
    checkUpdate(ScalarType.F32, 701, 333, new long[] {335, 1, 0, 1});
    assertEquals(0, u.polls);
    u.words.put(RuntimeWords.POLL, 1);
    checkUpdate(ScalarType.F32, 701, 333, new long[] {333, 1, 333, 1});
    assertTrue(u.polls > 0);
  }

  @ParameterizedTest
  @CsvSource({"-1, 1", "1, -1", "2, 3", "1, 5", "-3, 0"})
  void constantStridesAreShuffled(long target, long source) {
    compileUpdate(ScalarType.F32, Map.of(2, 1L, 5, target, 7, source));
    for (long columns = 0; columns < 50; columns++) {
      checkUpdate(ScalarType.F32, 1, columns, new long[] {0, target, 0, source});
    }
  }

  @ParameterizedTest
  @CsvSource({
    "F64, 3, 3, 3, 1",
    "F64, 3, 3, 1, 0",
    "F32, 3, 3, 0, 1",
    "U8, 7, 7, 1, 0",
    "I16, 2, 5, 2, 1",
    "F64, 1, 1, 1, 0",
    "BOOL, 8, 8, 0, 1"
  })
  void aShortLastAxisSharesVectors(
      ScalarType type, long columns, long pitch, long down, long across) {
    compileUpdate(type, Map.of(3, columns, 4, pitch, 5, 1L, 6, down, 7, across));
    for (long rows : LongStream.concat(LongStream.range(0, 40), LongStream.of(30_001)).toArray()) {
      checkUpdate(type, rows, columns, new long[] {pitch, 1, down, across});
    }
  }

  @Test
  void gathersAndReadsItsPosition() {
    u.compile(() -> {
      Operand out = u.input(0);
      Operand values = u.input(1);
      Operand places = u.input(2);
      Operand columns = u.input(3);
      ir.each(
          false,
          List.of(Constant.i64(2), columns),
          at -> {
            Operand place =
                ir.convert(load(ScalarType.U8, places, at, columns, ONE), ScalarType.I64);
            store(
                ir.apply(Op.ADD, load(ScalarType.I64, values, List.of(place), ONE), at.getLast()),
                out,
                at,
                columns,
                ONE);
          });
      return List.of();
    });
    BuiltUnit.Elements out = u.random(ScalarType.I64, 2 * 37);
    BuiltUnit.Elements values = u.random(ScalarType.I64, 256);
    BuiltUnit.Elements places = u.random(ScalarType.U8, 2 * 37);
    u.run(out.offset(), values.offset(), places.offset(), 37);
    assertArrayEquals(
        LongStream.range(0, 2 * 37).map(i -> values.get(places.get(i)) + i % 37).toArray(),
        out.all());
  }

  @Test
  void lanesThatPartInAMathFunctionAreComputedOneByOne() {
    ScalarType type = ScalarType.U8;
    Operation power = Operation.of(Op.POWER, type);
    Variable base = ir.variable("", type, Variable.Role.TEMPORARY);
    Variable exponent = ir.variable("", type, Variable.Role.TEMPORARY);
    Variable result = ir.variable("", type, Variable.Role.SLOT);
    Constant one = new Constant(type, 1);
    u.functions.add(
        new MathFunction(
            power,
            List.of(base, exponent),
            ir.capture(() -> {
              ir.assign(result, one);
              Variable left = ir.slot(exponent);
              ir.repeatWhile(
                  () -> ir.apply(Op.GE, left, one),
                  () -> {
                    ir.assign(result, ir.apply(Op.MUL, result, base));
                    ir.assign(left, ir.apply(Op.SUB, left, one));
                  });
            }),
            result));
    u.compile(() -> {
      Operand a = u.input(0);
      Operand b = u.input(1);
      ir.each(
          false,
          List.of(u.input(2)),
          at -> store(ir.apply(power, load(type, a, at, ONE), load(type, b, at, ONE)), a, at, ONE));
      return List.of(ZERO);
    });
    BuiltUnit.Elements a = u.random(type, 300);
    BuiltUnit.Elements b = u.random(type, 300);
    b.memory().asSlice(0, 150).fill((byte) 3);
    long[] expected =
        LongStream.range(0, 300).map(i -> power.apply(a.get(i), b.get(i), 0)).toArray();
    u.run(a.offset(), b.offset(), 300);
    assertArrayEquals(expected, a.all());
  }
}
