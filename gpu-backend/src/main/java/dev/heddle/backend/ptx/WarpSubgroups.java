package dev.heddle.backend.ptx;

import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;

/**
 * Emits what subgroups do together. A subgroup is a warp, so none of it needs the block's barrier.
 *
 * <p>Threads that a racy condition has parted would wait in different instructions for ever. Where
 * that can happen, they first compare where they are, in instructions that are the same everywhere,
 * and each goes on with those that are at the same place.
 */
final class WarpSubgroups {
  private static final int AT_GROUP_BARRIER = 0;

  private final LlvmBuilder code;
  private final WarpInstructions warp;
  private final boolean mayPart;
  private int places = AT_GROUP_BARRIER;

  WarpSubgroups(LlvmBuilder code, boolean mayPart) {
    this.code = code;
    this.mayPart = mayPart;
    warp = new WarpInstructions(code);
  }

  Value emit(Expression.Collective collective, List<Value> operands) {
    Value members = meet();
    Value own = operands.getFirst();
    return switch (collective) {
      case Expression.Combine e when e.isScan() -> warp.scan(e.op(), own, warp.present(members));
      case Expression.Combine e -> reduce(e.op(), own, warp.present(members));
      case Expression.Ballot _ -> warp.ballot(members, own);
      case Expression.Shuffle _ ->
          warp.shuffle(members, own, code.cast("trunc", operands.getLast(), ScalarType.U32));
    };
  }

  /**
   * Waits for the subgroup and orders its accesses, which a vote or a shuffle would not. Gives the
   * members.
   */
  Value meet() {
    Value members =
        mayPart
            ? code.binary("and", warp.present(WarpInstructions.ALL), threadsAt(++places))
            : WarpInstructions.ALL;
    code.emit("call void @llvm.nvvm.bar.warp.sync(" + members.typed() + ")");
    return members;
  }

  /**
   * Answers the threads that are at collectives, until the whole warp has come to a barrier of the
   * group.
   */
  void gather() {
    if (mayPart) {
      String top = code.label("gather");
      code.begin(top);
      code.require(
          code.compare("eq", warp.present(WarpInstructions.ALL), threadsAt(AT_GROUP_BARRIER)), top);
    }
  }

  private Value threadsAt(int place) {
    return code.call(
        "llvm.nvvm.match.any.sync.i32", WarpInstructions.ALL, WarpInstructions.ALL.like(place));
  }

  private Value reduce(Op op, Value own, Value present) {
    LlvmBuilder.Slot total = code.slot(own);
    code.ifElse(
        code.compare("eq", present, WarpInstructions.ALL),
        () -> code.set(total, warp.butterfly(op, own)),
        () ->
            code.set(
                total, warp.shuffle(present, warp.scan(op, own, present), warp.highest(present))));
    return code.get(total);
  }
}
