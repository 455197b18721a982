package dev.heddle.backend.cpu;

import dev.heddle.backend.emit.BlockLayout;
import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Runs the gangs of a group one after the other on one thread. At a barrier a gang saves what it
 * still needs in its frame, and goes on from there in the next round. A gang never waits for a
 * particular barrier, so even a racy condition cannot hang it. But those at the group's barriers
 * sit out the rounds in which any is at a subgroup's.
 *
 * <p>Scratch memory holds the shared arrays, then a frame per gang. A frame starts with the place
 * to resume at.
 */
final class GangScheduler {
  private static final long START = 0;
  private static final long FINISHED = -1;
  private static final Value FALSE = Value.constant(ScalarType.BOOL, 0, 1);
  private static final Value TRUE = Value.constant(ScalarType.BOOL, 1, 1);

  private final LlvmBuilder code;
  private final String scratch;
  private final BlockLayout shared = new BlockLayout();
  private final BlockLayout frameLayout = new BlockLayout();
  private final Map<String, Long> savedAt = new HashMap<>();
  private final Map<String, Long> stackArrays = new LinkedHashMap<>();
  private final List<String> resumePoints = new ArrayList<>();
  private final LlvmBuilder.Slot anyWaiting;

  /** Whether a gang has reached a subgroup's barrier in this round, and in the one before. */
  private final LlvmBuilder.Slot subgroupWaits;

  private final LlvmBuilder.Slot subgroupWaited;
  private final String nextGang;
  private String frame;
  private int count = 1;

  GangScheduler(LlvmBuilder code, String scratch) {
    this.code = code;
    this.scratch = scratch;
    frame = scratch;
    frameLayout.reserve(Long.BYTES);
    anyWaiting = code.slot(ScalarType.BOOL, 1);
    subgroupWaits = code.slot(ScalarType.BOOL, 1);
    subgroupWaited = code.slot(ScalarType.BOOL, 1);
    nextGang = code.label("gang");
  }

  long scratchBytes() {
    return shared.size() + count * frameLayout.size();
  }

  /** The frame's size is known only at the end, so the code reads it from a constant. */
  String constants() {
    return count == 1
        ? ""
        : "@frame.size = private unnamed_addr constant i64 " + frameLayout.size() + "\n";
  }

  String shared(long bytes) {
    return at(scratch, shared.reserve(bytes));
  }

  String inFrame(long bytes) {
    return at(frame, frameLayout.reserve(bytes));
  }

  String onStack(String llvmType, long bytes) {
    String pointer = "ptr " + code.allocate(llvmType, 64);
    stackArrays.put(pointer, bytes);
    return pointer;
  }

  /** {@code prepare} emits what a gang needs in every round, and gives what emits its body. */
  void runGroup(int gangs, Function<Value, Runnable> prepare) {
    count = gangs;
    code.emit("call void @llvm.memset(" + scratch + ", i8 0, i64 " + shared.size() + ", i1 false)");
    eachFrame(_ -> code.store(Value.i64(START), frame));
    String round = code.label("round");
    code.set(subgroupWaits, FALSE);
    code.begin(round);
    code.set(anyWaiting, FALSE);
    code.set(subgroupWaited, code.get(subgroupWaits));
    code.set(subgroupWaits, FALSE);
    eachFrame(gang -> resume(prepare.apply(gang)));
    code.require(code.not(code.get(anyWaiting)), round);
  }

  private void eachFrame(Consumer<Value> body) {
    Value size = count == 1 ? Value.i64(0) : code.load(ScalarType.I64, 1, "ptr @frame.size");
    code.count(
        Value.i64(0),
        Value.i64(count),
        Value.i64(1),
        gang -> {
          frame =
              code.element(
                  at(scratch, shared.size()), ScalarType.U8, code.binary("mul", gang, size));
          body.accept(gang);
        });
  }

  private void resume(Runnable body) {
    String dispatch = code.label("dispatch");
    String start = code.label("start");
    code.jump(dispatch);
    code.begin(start);
    body.run();
    code.store(Value.i64(FINISHED), frame);
    code.jump(nextGang);

    code.begin(dispatch);
    StringBuilder cases = new StringBuilder("i64 " + START + ", label %" + start);
    for (int i = 0; i < resumePoints.size(); i++) {
      cases.append(" i64 ").append(i + 1).append(", label %").append(resumePoints.get(i));
    }
    code.end(
        "switch "
            + code.load(ScalarType.I64, 1, frame).typed()
            + ", label %"
            + nextGang
            + " ["
            + cases
            + "]");
    code.begin(nextGang);
  }

  /** Emits a barrier. */
  void suspend(ExecutionScope scope, List<LlvmBuilder.Slot> live) {
    resumePoints.add(code.label("resume"));
    live.forEach(slot -> code.store(code.get(slot), place(slot)));
    stackArrays.forEach((array, bytes) -> copy(place(array, bytes), array, bytes));
    code.store(Value.i64(resumePoints.size()), frame);
    if (scope == ExecutionScope.SUBGROUP) {
      code.set(subgroupWaits, TRUE);
    }
    String waiting = code.label("waiting");
    code.begin(waiting);
    code.set(anyWaiting, TRUE);
    code.jump(nextGang);
    code.begin(resumePoints.getLast());
    if (scope == ExecutionScope.GROUP) {
      code.require(code.not(code.get(subgroupWaited)), waiting);
    }
    live.forEach(slot -> code.set(slot, code.load(slot.type(), slot.lanes(), place(slot))));
    stackArrays.forEach((array, bytes) -> copy(array, place(array, bytes), bytes));
  }

  private String place(LlvmBuilder.Slot slot) {
    return place(slot.pointer(), (long) slot.type().bytes() * slot.lanes());
  }

  private String place(String pointer, long bytes) {
    return at(frame, savedAt.computeIfAbsent(pointer, _ -> frameLayout.reserve(bytes)));
  }

  private void copy(String to, String from, long bytes) {
    code.emit("call void @llvm.memcpy(" + to + ", " + from + ", i64 " + bytes + ", i1 false)");
  }

  private String at(String pointer, long offset) {
    return code.element(pointer, ScalarType.U8, Value.i64(offset));
  }
}
