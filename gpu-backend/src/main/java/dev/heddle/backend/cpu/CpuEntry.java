package dev.heddle.backend.cpu;

import dev.heddle.backend.dwarf.DebugInfo;
import dev.heddle.backend.emit.BodyEmitter;
import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.backend.llvm.LoadedCode;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.Pipeline;
import dev.heddle.language.pass.PlacePolls;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The optimized {@link CpuModule}: it loops over its units, with the body inside the loop. */
final class CpuEntry extends WorkerTarget {
  private static final Value ONE = Value.i64(1);
  private static final Value BYTES_AHEAD = Value.i64(2048);

  /** Private arrays this small go on the stack, from where LLVM can move them to registers. */
  private static final int LARGEST_ON_STACK = 64;

  private static final int STACK_BUDGET = 128 * 1024;

  private static final int MOST_UNROLLED_ITERATIONS = 8;
  private static final int LARGEST_UNROLLED = 160;

  private final CpuSchedule schedule;
  private final int rows;
  private final int width;
  private final String symbol;
  private final GangScheduler gangs;
  private final DebugInfo debugInfo;
  private final Map<Buffer, Value> bankStrides = new HashMap<>();

  /** Which copy of an unrolled body is being emitted. */
  private int copy;

  CpuEntry(Kernel kernel, CpuSchedule schedule, Machine machine, String symbol) {
    super(LlvmBuilder.of(machine), kernel, schedule.exclusive());
    this.schedule = schedule;
    rows = schedule.rows();
    width = schedule.width();
    this.symbol = symbol;
    debugInfo = DebugInfo.forCpu(kernel);
    gangs =
        new GangScheduler(
            code, code.element(SCRATCH, ScalarType.U8, Value.i64(counterBytes(kernel))));

    for (Buffer array : kernel.buffers(Buffer.Space.ARGUMENT)) {
      if (schedule.exclusive() && array.access().accumulates()) {
        bankStrides.put(
            array, ArgumentBlock.load(code, new ArgumentBlock(kernel).bankStride(array.id())));
      }
    }
  }

  private BodyEmitter emitter(int rowsInStep) {
    return new BodyEmitter(
        code, this, Pipeline.cpuSchedule(width, rowsInStep).run(kernel), width, debugInfo);
  }

  CpuModule entry() {
    code.at(debugInfo.header());
    BodyEmitter body = emitter(1);
    Value begin = new Value("%begin", ScalarType.I64, 1);
    Value end = new Value("%end", ScalarType.I64, 1);
    if (kernel.group().isEmpty()) {
      overRows(body, begin, end);
    } else {
      overGroups(body, begin, end);
    }
    if (!schedule.bypassingCache().isEmpty()) {
      // Only a fence orders such stores.
      code.emit("fence seq_cst");
    }
    code.end("ret void");
    String module =
        code.function(
                "define void @"
                    + symbol
                    + CpuModule.PARAMETERS
                    + " #0 !dbg "
                    + debugInfo.subprogram())
            + "\nattributes #0 = { nounwind \"min-legal-vector-width\"=\"512\" \"prefer-vector-width\"=\"512\" \"probe-stack\"=\"inline-asm\" "
            + LoadedCode.REPORTS_FRAME
            + " }\n"
            + gangs.constants()
            + debugInfo.text();
    return CpuModule.of(module, kernel, schedule, counterBytes(kernel) + gangs.scratchBytes());
  }

  private void placePrivateArrays() {
    long onStack = 0;
    for (Buffer buffer : kernel.buffers(Buffer.Space.PRIVATE)) {
      long bytes = (long) buffer.size() * buffer.type().bytes() * width;
      if (buffer.size() <= LARGEST_ON_STACK && onStack + bytes <= STACK_BUDGET) {
        onStack += bytes;
        String type = Value.llvmType(Value.stored(buffer.type()), width);
        bases.put(buffer, gangs.onStack("[" + buffer.size() + " x " + type + "]", bytes));
      } else {
        bases.put(buffer, gangs.inFrame(bytes));
      }
    }
  }

  private void overRows(BodyEmitter body, Value begin, Value end) {
    placePrivateArrays();
    if (kernel.rank() == 1) {
      alongRow(body, column(begin), limit(end), schedule.hasUnmaskedCopy());
      return;
    }
    Value perRow = position.parts(position.columns(), Value.i64(width));
    code.count(
        code.binary("udiv", begin, perRow),
        position.parts(end, perRow),
        ONE,
        row -> {
          Value before = code.binary("mul", row, perRow);
          Value first = column(code.call("llvm.usub.sat", begin, before));
          Value stop = limit(code.call("llvm.smin", code.binary("sub", end, before), perRow));
          if (rows == 1) {
            position.enterRow(row);
            alongRow(body, first, stop, schedule.hasUnmaskedCopy());
          } else {
            alongBlock(body, row, first, stop);
          }
        });
  }

  private Value column(Value gang) {
    return code.binary("mul", gang, Value.i64(width));
  }

  private Value limit(Value gang) {
    return code.call("llvm.smin", column(gang), position.columns());
  }

  /** The rows of a block that is not whole run one by one. */
  private void alongBlock(BodyEmitter single, Value number, Value first, Value stop) {
    Value present = position.enterBlock(number, rows);
    code.ifElse(
        code.compare("sge", present, Value.i64(rows)),
        () -> alongRow(emitter(rows), first, stop, true),
        () ->
            code.count(
                Value.i64(0),
                present,
                ONE,
                row -> {
                  position.moveDown(row);
                  alongRow(single, first, stop, false);
                }));
  }

  private void alongRow(BodyEmitter body, Value first, Value stop, boolean hasUnmaskedCopy) {
    Value lanes = Value.i64(width);
    Value start = schedule.unrollsBanks() ? inBanks(body, first, stop) : first;
    Value rest = hasUnmaskedCopy ? code.binary("and", stop, Value.i64(-width)) : first;
    if (hasUnmaskedCopy) {
      code.count(start, rest, lanes, column -> gang(body, column, null));
    }
    if (width > 1) {
      code.count(
          rest,
          stop,
          lanes,
          column -> gang(body, column, firstLanes(code.binary("sub", stop, column))));
    }
  }

  /** Runs scalar work-items with each bank in turn, and gives the column of those left over. */
  private Value inBanks(BodyEmitter body, Value first, Value stop) {
    Value whole =
        code.binary("and", code.binary("sub", stop, first), Value.i64(-Accumulators.BANKS));
    Value rest = code.binary("add", first, whole);
    code.count(
        first,
        rest,
        Value.i64(Accumulators.BANKS),
        column -> {
          for (copy = 0; copy < Accumulators.BANKS; copy++) {
            gang(body, code.binary("add", column, Value.i64(copy)), null);
          }
          copy = 0;
        });
    return rest;
  }

  @Override
  public String bank(Buffer buffer, int lane) {
    Value stride = bankStrides.get(buffer);
    int bank = (copy + lane) % Accumulators.BANKS;
    return stride == null || bank == 0
        ? base(buffer)
        : code.element(base(buffer), ScalarType.U8, code.binary("mul", stride, Value.i64(bank)));
  }

  @Override
  public @Nullable Value bytesAhead(Buffer buffer) {
    return schedule.prefetched().contains(buffer) ? BYTES_AHEAD : null;
  }

  @Override
  public boolean bypassesCache(Buffer buffer) {
    return schedule.bypassingCache().contains(buffer);
  }

  /** LLVM would find such a loop too large, but only unrolled can its loads leave an outer loop. */
  @Override
  public @Nullable String hints(Statement.Loop loop) {
    return width > 1
            && loop.mostIterations() <= MOST_UNROLLED_ITERATIONS
            && PlacePolls.steps(List.of(loop)) <= LARGEST_UNROLLED
        ? debugInfo.loop("!{!\"llvm.loop.unroll.full\"}")
        : null;
  }

  @Override
  public Value workItemOf(Statement.Fallible check) {
    int below = check.row();
    return below == 0
        ? workItem()
        : code.binary("add", workItem(), code.binary("mul", position.columns(), Value.i64(below)));
  }

  private void gang(BodyEmitter body, Value column, @Nullable Value mask) {
    position.enterColumn(column);
    body.emit(mask);
    // Before the body, it would keep LLVM from taking divisions out of the loop.
    pollUnlessShort(body);
  }

  private void overGroups(BodyEmitter body, Value begin, Value end) {
    kernel
        .buffers(Buffer.Space.SHARED)
        .forEach(buffer ->
            bases.put(buffer, gangs.shared((long) buffer.size() * buffer.type().bytes())));
    int columns = kernel.group().getLast();
    Value perRow = Value.i64(Math.ceilDiv(columns, width));
    code.count(
        begin,
        end,
        ONE,
        group -> {
          position.enterGroup(group);
          gangs.runGroup(
              kernel.groupItems() / columns * Math.ceilDiv(columns, width),
              gang -> {
                placePrivateArrays();
                Value present =
                    position.enterLocal(
                        code.binary("udiv", gang, perRow),
                        code.binary("mul", code.binary("urem", gang, perRow), Value.i64(width)));
                return () ->
                    code.ifElse(
                        code.compare("sgt", present, Value.i64(0)),
                        () -> start(body, present),
                        () -> {});
              });
        });
  }

  private void pollUnlessShort(BodyEmitter body) {
    if (schedule.pollsEachVector()) {
      body.poll();
    }
  }

  private void start(BodyEmitter body, Value present) {
    pollUnlessShort(body);
    if (width == 1) {
      body.emit(null);
    } else if (schedule.hasUnmaskedCopy() && kernel.group().getLast() >= width) {
      code.ifElse(
          code.compare("sge", present, Value.i64(width)),
          () -> body.emit(null),
          () -> body.emit(firstLanes(present)));
    } else {
      body.emit(firstLanes(present));
    }
  }

  private Value firstLanes(Value count) {
    return code.firstLanes(count, width);
  }

  @Override
  public Value collective(Expression.Collective collective, List<Value> operands, Value mask) {
    return new VectorSubgroups(code).emit(collective, operands, mask);
  }

  @Override
  public void barrier(ExecutionScope scope, List<LlvmBuilder.Slot> live) {
    if (scope == ExecutionScope.GROUP || !VectorSubgroups.fit(kernel, width)) {
      gangs.suspend(scope, live);
    }
  }
}
