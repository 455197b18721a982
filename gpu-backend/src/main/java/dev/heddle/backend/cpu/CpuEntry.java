package dev.heddle.backend.cpu;

import dev.heddle.backend.dwarf.DebugInfo;
import dev.heddle.backend.emit.BodyEmitter;
import dev.heddle.backend.emit.Code;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.PlacePolls;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The optimized {@link Entry}: it loops over its units, with the body inside the loop. */
final class CpuEntry extends WorkerTarget {
  private static final Value ONE = Value.i64(1);

  /** A larger kernel gets only its masked form, which halves the time to compile it. */
  private static final int LARGEST_DUPLICATED = 1000;

  /** Private arrays this small go on the stack, from where LLVM can move them to registers. */
  private static final int LARGEST_ON_STACK = 64;

  private static final int STACK_BUDGET = 128 * 1024;

  /** In statements. A whole chunk of work-items this short ends soon enough without a poll. */
  private static final int LONGEST_UNPOLLED = 64;

  private final int width;
  private final String symbol;
  private final Gangs gangs;
  private final DebugInfo debugInfo;

  CpuEntry(Kernel kernel, int width, boolean exclusive, String symbol) {
    super(new Code(), kernel, exclusive);
    this.width = width;
    this.symbol = symbol;
    debugInfo = DebugInfo.forCpu(kernel);
    gangs = new Gangs(code, code.element(SCRATCH, ScalarType.U8, Value.i64(counterBytes(kernel))));
  }

  Entry entry() {
    code.at(debugInfo.header());
    BodyEmitter body = new BodyEmitter(code, this, kernel, width, debugInfo);
    Value begin = new Value("%begin", ScalarType.I64, 1);
    Value end = new Value("%end", ScalarType.I64, 1);
    if (kernel.group().isEmpty()) {
      overRows(body, begin, end);
    } else {
      overGroups(body, begin, end);
    }
    code.end("ret void");
    String module =
        code.function(
                "define void @" + symbol + Entry.PARAMETERS + " #0 !dbg " + debugInfo.subprogram())
            + "\nattributes #0 = { nounwind \"min-legal-vector-width\"=\"512\" \"prefer-vector-width\"=\"512\" \"probe-stack\"=\"inline-asm\" }\n"
            + gangs.constants()
            + debugInfo.text();
    return new Entry(module, width, counterBytes(kernel) + gangs.scratchBytes());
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
    Value lanes = Value.i64(width);
    Value perRow = position.parts(position.columns(), lanes);
    code.count(
        code.binary("udiv", begin, perRow),
        position.parts(end, perRow),
        ONE,
        row -> {
          position.enterRow(row);
          Value before = code.binary("mul", row, perRow);
          Value first = code.binary("mul", code.call("llvm.usub.sat", begin, before), lanes);
          Value stop =
              code.call(
                  "llvm.smin",
                  code.binary(
                      "mul",
                      code.call("llvm.smin", code.binary("sub", end, before), perRow),
                      lanes),
                  position.columns());
          Value rest = hasUnmaskedForm() ? code.binary("and", stop, Value.i64(-width)) : first;
          if (hasUnmaskedForm()) {
            code.count(first, rest, lanes, column -> gang(body, column, null));
          }
          if (width > 1) {
            code.count(
                rest,
                stop,
                lanes,
                column -> gang(body, column, firstLanes(code.binary("sub", stop, column))));
          }
        });
  }

  private void gang(BodyEmitter body, Value column, @Nullable Value mask) {
    position.enterColumn(column);
    pollUnlessShort(body);
    body.emit(mask);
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
    if (PlacePolls.steps(kernel.body()) > LONGEST_UNPOLLED) {
      body.poll();
    }
  }

  private void start(BodyEmitter body, Value present) {
    pollUnlessShort(body);
    if (width == 1) {
      body.emit(null);
    } else if (hasUnmaskedForm() && kernel.group().getLast() >= width) {
      code.ifElse(
          code.compare("sge", present, Value.i64(width)),
          () -> body.emit(null),
          () -> body.emit(firstLanes(present)));
    } else {
      body.emit(firstLanes(present));
    }
  }

  private boolean hasUnmaskedForm() {
    return width == 1 || Statement.all(kernel.body()).size() <= LARGEST_DUPLICATED;
  }

  private Value firstLanes(Value count) {
    Value limited =
        code.cast("trunc", code.call("llvm.smin", count, Value.i64(width)), ScalarType.I32);
    return code.compare("slt", Value.steps(ScalarType.I32, 1, width), code.splat(limited, width));
  }

  @Override
  public void barrier(List<Code.Slot> live) {
    gangs.suspend(live);
  }
}
