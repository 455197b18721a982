package dev.heddle.language.pass;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.SumOrder;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Subscript;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;

/** A reduction in one type, and the code for its partial results in memory. */
record ReductionKind(IrBuilder ir, Reduction reduction, ScalarType type) {
  Constant identity() {
    return new Constant(type, reduction.identity(type));
  }

  boolean carriesError() {
    return type.isFloat() && reduction.combiner() == Op.ADD;
  }

  Operand combine(Operand a, Operand b) {
    return ir.apply(reduction.combiner(), a, b);
  }

  /** Adds a block to its total. What that loses starts the next block. */
  void endBlock(Operand totals, Operand blocks, Operand index) {
    Operand total = load(totals, index);
    Operand block = load(blocks, index);
    Operand next = ir.apply(Op.ADD, total, block);
    store(blocks, index, ExpandReductions.roundingError(ir, total, block, next));
    store(totals, index, next);
  }

  /** See {@link SumOrder#mainLength}. */
  Operand mainLength(Operand count) {
    return ir.select(
        ir.apply(Op.GT, count, Constant.i64(SumOrder.SHORT)),
        ir.apply(Op.AND, count, Constant.i64(-SumOrder.LINE_LANES)),
        Constant.i64(0));
  }

  /** In elements, for a line of so many. */
  Operand tileSize(Operand count) {
    return ir.apply(
        Op.MUL,
        Constant.i64(SumOrder.LANES),
        ir.apply(
            Op.MAX,
            Constant.i64(SumOrder.FEWEST_TILE_ROWS),
            ir.parts(count, Constant.i64(SumOrder.MOST_PARTIALS))));
  }

  /** The offset of so many elements in the routine's frame. */
  Operand scratch(long count) {
    return offsetOf(
        ir.call(new Callee.Scratch((int) count * type.bytes()), List.of(), List.of(ScalarType.I64))
            .getFirst());
  }

  Operand offsetOf(Operand address) {
    return ir.apply(Op.FLOOR_DIV, address, Constant.i64(type.bytes()));
  }

  Operand load(Operand at, Operand index) {
    return ir.load(Buffer.heap(type), at, List.of(new Subscript(index, Constant.i64(1))));
  }

  void store(Operand at, Operand index, Operand value) {
    ir.store(Buffer.heap(type), at, List.of(new Subscript(index, Constant.i64(1))), value);
  }
}
