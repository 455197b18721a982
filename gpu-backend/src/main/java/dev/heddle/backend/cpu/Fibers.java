package dev.heddle.backend.cpu;

import dev.heddle.backend.emit.BlockLayout;
import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.StatusWords;
import dev.heddle.backend.emit.Value;
import dev.heddle.backend.emit.WorkItemPosition;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;

/**
 * Runs the work-items of a {@link DebugEntry} on one thread, each on a stack of its own while its
 * group has barriers ahead. A waiting work-item is resumed in the next round whichever barrier it
 * is at, so even a racy condition cannot hang it. But those at the group's barriers sit out the
 * rounds in which any is at a subgroup's.
 *
 * <p>After the counters, scratch memory holds a record per fiber, the shared arrays, and the
 * stacks.
 */
final class Fibers {
  // The words of a fiber's record.
  private static final int STACK_POINTER = 0;
  private static final int AT_BARRIER = 1;
  private static final int UNIT = 2;
  private static final int LOCAL = 3;
  private static final int SCHEDULER = 4;
  private static final int POINTERS = 5;
  private static final int RECORD_WORDS = 8;

  private static final List<String> PASSED_ON = List.of("%arguments", "%status", "%scratch");
  private static final String FIBER = "ptr %fiber";
  private static final Value ZERO = Value.i64(0);
  private static final Value ONE = Value.i64(1);

  /** For signal handlers, and for the functions that a debugger calls. */
  private static final int SPARE_STACK = 64 * 1024;

  private final Kernel kernel;
  private final int count;
  private final long sharedStart;
  private final BlockLayout shared = new BlockLayout();

  /** The entry function and its helpers. */
  record Scheduler(String text, long scratchBytes) {}

  Fibers(Kernel kernel) {
    this.kernel = kernel;
    boolean waits =
        Statement.all(kernel.body()).stream().anyMatch(Statement.Barrier.class::isInstance);
    count = waits ? kernel.groupItems() : 1;
    sharedStart = WorkerTarget.counterBytes(kernel) + (long) count * RECORD_WORDS * Long.BYTES;
  }

  /** Gives the kernel's function the entry function's pointers, under the same names. */
  void enter(LlvmBuilder code) {
    for (int i = 0; i < PASSED_ON.size(); i++) {
      code.emit(PASSED_ON.get(i) + " = load ptr, " + code.word(FIBER, POINTERS + i));
    }
  }

  String shared(LlvmBuilder code, Buffer buffer) {
    return at(
        code,
        Value.i64(sharedStart + shared.reserve((long) buffer.size() * buffer.type().bytes())));
  }

  void awaitWorkItem(LlvmBuilder code, WorkItemPosition position) {
    code.emit("call void @heddle_wait(" + FIBER + ", i64 0)");
    place(
        code,
        position,
        code.load(ScalarType.I64, 1, code.word(FIBER, UNIT)),
        code.load(ScalarType.I64, 1, code.word(FIBER, LOCAL)));
  }

  /** A round resumes the fibers with the highest number here. */
  static void await(LlvmBuilder code, ExecutionScope scope) {
    code.emit(
        "call void @heddle_wait("
            + FIBER
            + ", i64 "
            + (scope == ExecutionScope.GROUP ? 1 : 2)
            + ")");
  }

  /** Enters a work-item, and says whether it is inside the range. */
  private Value place(LlvmBuilder code, WorkItemPosition position, Value unit, Value local) {
    if (kernel.group().isEmpty()) {
      position.enterRow(code.binary("udiv", unit, position.columns()));
      position.enterColumn(code.binary("urem", unit, position.columns()));
      return Value.constant(ScalarType.BOOL, 1, 1);
    }
    Value columns = Value.i64(kernel.group().getLast());
    position.enterGroup(unit);
    return code.compare(
        "sgt",
        position.enterLocal(
            code.binary("udiv", local, columns), code.binary("urem", local, columns)),
        ZERO);
  }

  Scheduler scheduler(String symbol, long frameBytes) {
    long stackBytes = Math.ceilDiv(frameBytes + SPARE_STACK, 64) * 64;
    long stacks = sharedStart + shared.size();
    LlvmBuilder code = new LlvmBuilder();
    WorkItemPosition position = new ArgumentBlock(kernel).position(code, kernel);
    String own = code.area(Long.BYTES);
    code.count(
        ZERO,
        Value.i64(count),
        ONE,
        number -> {
          String fiber = record(code, number);
          code.emit("store " + own + ", " + code.word(fiber, SCHEDULER));
          for (int i = 0; i < PASSED_ON.size(); i++) {
            code.emit("store ptr " + PASSED_ON.get(i) + ", " + code.word(fiber, POINTERS + i));
          }
          String top =
              at(
                  code,
                  code.binary(
                      "add",
                      Value.i64(stacks + stackBytes),
                      code.binary("mul", number, Value.i64(stackBytes))));
          code.emit(
              "call void @heddle_launch("
                  + own
                  + ", "
                  + top
                  + ", ptr "
                  + DebugEntry.FUNCTION
                  + ", "
                  + fiber
                  + ")");
        });
    code.count(
        new Value("%begin", ScalarType.I64, 1),
        new Value("%end", ScalarType.I64, 1),
        ONE,
        unit -> {
          startUnit(code, position, unit, own);
          finishUnit(code, own);
        });
    code.end("ret void");
    return new Scheduler(
        code.function("define void @" + symbol + CpuModule.PARAMETERS + " nounwind")
            + waitFunction(),
        stacks + count * stackBytes);
  }

  private void startUnit(LlvmBuilder code, WorkItemPosition position, Value unit, String own) {
    if (shared.size() > 0) {
      code.emit(
          "call void @llvm.memset("
              + at(code, Value.i64(sharedStart))
              + ", i8 0, i64 "
              + shared.size()
              + ", i1 false)");
    }
    code.count(
        ZERO,
        Value.i64(kernel.groupItems()),
        ONE,
        local ->
            code.ifElse(
                place(code, position, unit, local),
                () -> {
                  String fiber = record(code, count == 1 ? ZERO : local);
                  code.store(unit, code.word(fiber, UNIT));
                  code.store(local, code.word(fiber, LOCAL));
                  resume(code, fiber, own);
                },
                () -> {}));
  }

  private void finishUnit(LlvmBuilder code, String own) {
    String round = code.label("round");
    code.begin(round);
    LlvmBuilder.Slot highest = code.slot(ZERO);
    code.count(
        ZERO,
        Value.i64(count),
        ONE,
        number ->
            code.set(highest, code.call("llvm.smax", code.get(highest), barrierOf(code, number))));
    code.ifElse(
        code.compare("eq", code.get(highest), ZERO),
        () -> {},
        () -> {
          code.count(
              ZERO,
              Value.i64(count),
              ONE,
              number ->
                  code.ifElse(
                      code.compare("eq", barrierOf(code, number), code.get(highest)),
                      () -> resume(code, record(code, number), own),
                      () -> {}));
          code.jump(round);
        });
  }

  private Value barrierOf(LlvmBuilder code, Value number) {
    return code.load(ScalarType.I64, 1, code.word(record(code, number), AT_BARRIER));
  }

  /** A fiber returns only once the launch has stopped, and must not be resumed after that. */
  private static void resume(LlvmBuilder code, String fiber, String own) {
    code.emit(
        "call void @heddle_switch("
            + own
            + ", ptr "
            + code.let("load ptr, " + code.word(fiber, STACK_POINTER))
            + ")");
    Value stopped =
        code.let(
            ScalarType.I64,
            1,
            "load volatile i64, " + code.word("ptr %status", StatusWords.STOPPED));
    code.ifElse(code.compare("ne", stopped, ZERO), () -> code.end("ret void"), () -> {});
  }

  private static String waitFunction() {
    LlvmBuilder code = new LlvmBuilder();
    code.emit("store i64 %barrier, " + code.word(FIBER, AT_BARRIER));
    String scheduler =
        code.let("load ptr, ptr " + code.let("load ptr, " + code.word(FIBER, SCHEDULER)));
    code.emit(
        "call void @heddle_switch(" + code.word(FIBER, STACK_POINTER) + ", ptr " + scheduler + ")");
    code.end("ret void");
    return code.function(
        "define internal void @heddle_wait(" + FIBER + ", i64 %barrier) noinline nounwind");
  }

  private String record(LlvmBuilder code, Value number) {
    return code.element(
        at(code, Value.i64(WorkerTarget.counterBytes(kernel))),
        ScalarType.I64,
        code.binary("mul", number, Value.i64(RECORD_WORDS)));
  }

  private static String at(LlvmBuilder code, Value offset) {
    return code.element(WorkerTarget.SCRATCH, ScalarType.U8, offset);
  }
}
