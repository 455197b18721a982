package dev.heddle.backend.ptx;

import dev.heddle.backend.emit.Arithmetic;
import dev.heddle.backend.emit.BlockLayout;
import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.scalar.GroupScan;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;

/**
 * Emits {@code group_sum} and its kin with warp shuffles, in the order of {@link GroupScan}.
 *
 * <p>Threads that have returned take no part. The total of a span is held by its highest thread
 * that is left, and a warp's total counts only if it bears the number of the current collective.
 */
final class WarpCollectives {
  private final LlvmBuilder code;
  private final ThreadIntrinsics threads;
  private final Arithmetic arithmetic;
  private final int warps;
  private final long records;
  private final LlvmBuilder.Slot number;

  /** Shared memory holds two words for each warp: the number of a collective, and a total. */
  WarpCollectives(LlvmBuilder code, int groupItems, BlockLayout shared) {
    this.code = code;
    threads = new ThreadIntrinsics(code);
    arithmetic = new Arithmetic(code);
    warps = Math.ceilDiv(groupItems, GroupScan.RUN);
    records = shared.reserve(2L * Long.BYTES * warps);
    number = code.slot(Value.i64(0));
  }

  Value emit(Op op, boolean isScan, Value own) {
    code.set(number, code.binary("add", code.get(number), Value.i64(1)));
    // Also keeps the records until every thread has read those of the last collective.
    threads.barrier();
    Value lane = code.cast("trunc", threads.register("laneid"), ScalarType.U32);
    Value present =
        code.call(
            ScalarType.U32,
            1,
            "llvm.nvvm.vote.ballot.sync",
            lane.like(-1),
            Value.constant(ScalarType.BOOL, 1, 1));
    Value within = scanWarp(op, own, lane, present);
    Value warp = code.binary("lshr", threads.register("tid.x"), Value.i64(5));
    code.ifElse(
        code.compare("eq", lane, highest(present)),
        () -> {
          code.store(code.get(number), record(warp, 0));
          code.store(within, record(warp, 1));
        },
        () -> {});
    threads.barrier();
    LlvmBuilder.Slot before = code.slot(own.like(GroupScan.identity(op, own.type())));
    code.count(
        Value.i64(0),
        isScan ? warp : Value.i64(warps),
        Value.i64(1),
        other -> {
          Value counts =
              code.compare("eq", code.load(ScalarType.I64, 1, record(other, 0)), code.get(number));
          Value joined =
              arithmetic.apply(op, code.get(before), code.load(own.type(), 1, record(other, 1)));
          code.set(before, code.select(counts, joined, code.get(before)));
        });
    return isScan ? arithmetic.apply(op, code.get(before), within) : code.get(before);
  }

  private Value scanWarp(Op op, Value own, Value lane, Value present) {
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

  private Value highest(Value lanes) {
    return code.binary(
        "sub",
        lanes.like(31),
        code.call("llvm.ctlz", lanes, Value.constant(ScalarType.BOOL, 0, 1)));
  }

  private Value shuffle(Value present, Value value, Value from) {
    Value word = arithmetic.toWord(value);
    Value moved = Value.i64(0);
    for (int shift = 0; shift < value.type().bits(); shift += Integer.SIZE) {
      Value part = code.cast("trunc", code.binary("lshr", word, Value.i64(shift)), ScalarType.U32);
      Value arrived =
          code.call(
              ScalarType.U32, 1, "llvm.nvvm.shfl.sync.idx.i32", present, part, from, from.like(31));
      moved =
          code.binary(
              "or",
              moved,
              code.binary("shl", code.cast("zext", arrived, ScalarType.I64), Value.i64(shift)));
    }
    return arithmetic.fromWord(moved, value.type());
  }

  private String record(Value warp, int word) {
    return code.word(
        code.element(
            threads.shared(Value.i64(records)), ScalarType.I64, code.binary("add", warp, warp)),
        word);
  }
}
