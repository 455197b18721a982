package dev.heddle.backend.ptx;

import dev.heddle.backend.emit.Arithmetic;
import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.scalar.GroupScan;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;

/**
 * Emits votes and shuffles. Each waits for the threads of its {@code members} that have not exited,
 * and the same members must be named by all of those.
 */
record WarpInstructions(LlvmBuilder code) {
  static final Value ALL = Value.constant(ScalarType.U32, 0xffff_ffffL, 1);

  Value lane() {
    return code.call(ScalarType.U32, 1, "llvm.nvvm.read.ptx.sreg.laneid");
  }

  Value ballot(Value members, Value vote) {
    return code.call("llvm.nvvm.vote.ballot.sync", members, vote);
  }

  /** The members that have not exited. */
  Value present(Value members) {
    return ballot(members, Value.constant(ScalarType.BOOL, 1, 1));
  }

  /**
   * In the order of {@link GroupScan}. The total of a span is held by its highest thread that is
   * present.
   */
  Value scan(Op op, Value own, Value present) {
    Arithmetic arithmetic = new Arithmetic(code);
    Value lane = lane();
    Value value = own;
    for (int span = 1; span < GroupScan.RUN; span *= 2) {
      Value half =
          code.binary(
              "shl", lane.like((1L << span) - 1), code.binary("and", lane, lane.like(-2L * span)));
      Value lower = code.binary("and", present, half);
      Value takes =
          code.binary(
              "and",
              code.compare("ne", code.binary("and", lane, lane.like(span)), lane.like(0)),
              code.compare("ne", lower, lane.like(0)));
      Value total = shuffle(present, value, code.select(takes, highest(lower), lane));
      value = code.select(takes, arithmetic.apply(op, total, value), value);
    }
    return value;
  }

  /**
   * What a scan gives in its last lane, for a whole warp. Both sides of a pair get the same bits,
   * since each operation commutes.
   */
  Value butterfly(Op op, Value own) {
    Value value = own;
    for (int span = 1; span < GroupScan.RUN; span *= 2) {
      value = new Arithmetic(code).apply(op, value, shuffle("bfly", ALL, value, ALL.like(span)));
    }
    return value;
  }

  Value highest(Value lanes) {
    return code.binary(
        "sub",
        lanes.like(31),
        code.call("llvm.ctlz", lanes, Value.constant(ScalarType.BOOL, 0, 1)));
  }

  Value shuffle(Value members, Value value, Value from) {
    return shuffle("idx", members, value, from);
  }

  private Value shuffle(String mode, Value members, Value value, Value from) {
    Arithmetic arithmetic = new Arithmetic(code);
    Value word = arithmetic.toWord(value);
    Value moved = Value.i64(0);
    for (int shift = 0; shift < value.type().bits(); shift += Integer.SIZE) {
      Value part = code.cast("trunc", code.binary("lshr", word, Value.i64(shift)), ScalarType.U32);
      Value arrived =
          code.call("llvm.nvvm.shfl.sync." + mode + ".i32", members, part, from, from.like(31));
      moved =
          code.binary(
              "or",
              moved,
              code.binary("shl", code.cast("zext", arrived, ScalarType.I64), Value.i64(shift)));
    }
    return arithmetic.fromWord(moved, value.type());
  }
}
