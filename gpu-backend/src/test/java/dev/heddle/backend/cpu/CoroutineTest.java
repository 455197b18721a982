package dev.heddle.backend.cpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.language.array.Access;
import dev.heddle.language.backend.UnitBackend;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Routine;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a unit asks of Java, and what it does by itself. */
class CoroutineTest {
  private static final ScalarType I64 = ScalarType.I64;
  private static final Constant ZERO = Constant.i64(0);
  private static final Constant ONE = Constant.i64(1);

  private final BuiltUnit u = new BuiltUnit();
  private final IrBuilder ir = u.ir;

  @AfterEach
  void close() {
    u.close();
  }

  @Test
  void valuesOfEveryTypePassBothWays() {
    List<ScalarType> types = List.of(ScalarType.values());
    List<Constant> values =
        types.stream().map(type -> new Constant(type, Conversions.convert(I64, type, -3))).toList();
    u.compile(() -> ir.call(new Callee.Host(7, true), values, types));
    long[] bits = values.stream().mapToLong(Constant::bits).toArray();
    assertEquals(7, u.start());
    assertArrayEquals(bits, IntStream.range(0, bits.length).mapToLong(u::result).toArray());
    bits[0] = 0;
    u.words.put(RuntimeWords.TRANSFER, bits);
    assertEquals(BuiltUnit.FINISHED, u.coroutine.resume());
    assertArrayEquals(bits, IntStream.range(0, bits.length).mapToLong(u::result).toArray());
  }

  @Test
  void severalCanBeSuspendedAtOnce() {
    u.compile(() -> {
      Operand before = u.input(0);
      ir.call(new Callee.Host(1, true));
      return List.of(before);
    });
    UnitBackend.Coroutine other = u.backend.newCoroutine();
    assertEquals(1, u.start(5));
    other.words().put(RuntimeWords.UNIT, 6);
    assertEquals(1, other.start(u.code));
    assertEquals(BuiltUnit.FINISHED, u.coroutine.resume());
    assertEquals(BuiltUnit.FINISHED, other.resume());
    assertEquals(List.of(5L, 6L), List.of(u.result(0), other.words().get(RuntimeWords.TRANSFER)));
    other.close();
  }

  @Test
  void aLongLoopPollsAndKeepsItsValues() {
    u.compile(() -> {
      Variable total = ir.slot(new Constant(ScalarType.F64, 0));
      ir.repeat(
          u.input(0),
          k -> ir.assign(total, ir.apply(Op.ADD, total, ir.convert(k, ScalarType.F64))));
      return List.of(ir.convert(total, I64));
    });
    u.words.put(RuntimeWords.POLL, 1);
    assertEquals(0, u.run(Long.MIN_VALUE));
    assertEquals(999_999L * 1_000_000 / 2, u.run(1_000_000));
    assertTrue(u.polls > 50);
  }

  private List<Variable> allocate(Operand bytes) {
    return ir.call(
        Callee.Primitive.ALLOCATE,
        List.of(bytes, Constant.TRUE, Constant.i64(RuntimeWords.SCRATCH_REQUEST)),
        List.of(I64, I64));
  }

  @Test
  void aReleasedBlockIsZeroedAndUsedAgain() {
    u.compile(() -> {
      Variable seen = ir.slot(ZERO);
      ir.repeat(
          Constant.i64(100),
          _ -> {
            List<Variable> block = allocate(u.input(0));
            Operand at = ir.apply(Op.FLOOR_DIV, block.getLast(), Constant.i64(Long.BYTES));
            ir.call(Callee.Primitive.RETAIN, block.getFirst());
            ir.call(Callee.Primitive.RELEASE, block.getFirst());
            ir.call(Callee.Primitive.RELEASE, allocate(u.input(0)).getFirst());
            ir.call(Callee.Primitive.RELEASE, ZERO);
            Operand isFreed =
                ir.call(
                        Callee.Primitive.IS_FREED,
                        List.of(block.getFirst()),
                        List.of(ScalarType.BOOL))
                    .getFirst();
            ir.assign(
                seen,
                ir.apply(
                    Op.OR,
                    seen,
                    ir.apply(Op.OR, ir.load(Buffer.heap(I64), at), ir.convert(isFreed, I64))));
            ir.store(Buffer.heap(I64), at, ONE);
            ir.call(Callee.Primitive.RELEASE, block.getFirst());
          });
      return List.of(seen);
    });
    assertEquals(0, u.run(128));
    assertEquals(0, u.run(65));
    assertEquals(2, u.allocations);
    assertEquals(0, u.run(8));
    assertEquals(4, u.allocations);
    assertEquals(0, u.run((1 << RuntimeWords.LARGEST_CLASS) + 1));
    assertEquals(204, u.allocations);
  }

  @Test
  void recursionIsToldBeforeTheStackEnds() {
    Variable depth = ir.variable("depth", I64, Variable.Role.TEMPORARY);
    Buffer frame = new Buffer(0, "frame", I64, Buffer.Space.PRIVATE, 100_000, Access.RW);
    u.callees.add(
        new Routine(
            "deeper",
            List.of(depth),
            List.of(I64),
            false,
            ir.capture(() -> {
              Operand hasStack =
                  ir.call(Callee.Primitive.HAS_STACK, List.of(), List.of(ScalarType.BOOL))
                      .getFirst();
              ir.store(frame, u.input(0), depth);
              ir.branch(hasStack, () -> {}, () -> ir.call(Callee.Primitive.RETURN, ZERO));
              Operand below =
                  ir.call(new Callee.Direct(1), List.of(ir.apply(Op.ADD, depth, ONE)), List.of(I64))
                      .getFirst();
              ir.call(Callee.Primitive.RETURN, ir.apply(Op.MAX, below, ir.load(frame, u.input(1))));
            })));
    u.compile(() -> ir.call(new Callee.Direct(1), List.of(ZERO), List.of(I64)));
    long deepest = u.run(0, 0);
    assertTrue(deepest > 150 && deepest < (128 << 20) / 800_000, "" + deepest);
  }
}
