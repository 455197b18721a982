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
 * <p>Threads that have returned take no part. A warp's total counts only if it bears the number of
 * the current collective.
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
    WarpInstructions instructions = new WarpInstructions(code);
    Value present = instructions.present(WarpInstructions.ALL);
    Value within = instructions.scan(op, own, present);
    Value warp = code.binary("lshr", threads.register("tid.x"), Value.i64(5));
    code.ifElse(
        code.compare("eq", instructions.lane(), instructions.highest(present)),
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

  private String record(Value warp, int word) {
    return code.word(
        code.element(
            threads.shared(Value.i64(records)), ScalarType.I64, code.binary("add", warp, warp)),
        word);
  }
}
