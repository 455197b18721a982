package dev.heddle.backend.cpu;

import dev.heddle.backend.dwarf.DebugInfo;
import dev.heddle.backend.emit.BodyEmitter;
import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.pass.Pipeline;
import java.util.List;

/**
 * The kernel's function under {@code -g}: scalar, unoptimized, and on a stack of its own, to which
 * {@link Fibers} hands one work-item after another.
 *
 * <p>The function never returns to a wrapper, but waits for its next work-item. A barrier is just
 * another wait. So in a debugger, {@code next} stays in the work-item at a barrier, and goes from
 * the closing brace to the next work-item's first line.
 */
final class DebugEntry extends WorkerTarget {
  static final String FUNCTION = "@heddle_kernel";

  /** Only there for {@code break heddle_fault}. */
  private static final String FAULT =
      "define internal void @heddle_fault() noinline nounwind {\n  ret void\n}\n";

  private DebugEntry(LlvmBuilder code, Kernel kernel, boolean exclusive) {
    super(code, kernel, exclusive);
  }

  static CpuModule of(Kernel kernel, CpuSchedule schedule, Machine machine, String symbol) {
    LlvmBuilder code = new LlvmBuilder();
    Fibers fibers = new Fibers(kernel);
    fibers.enter(code);
    DebugEntry entry = new DebugEntry(code, kernel, schedule.exclusive());
    kernel
        .buffers(Buffer.Space.SHARED)
        .forEach(buffer -> entry.bases.put(buffer, fibers.shared(code, buffer)));
    kernel
        .buffers(Buffer.Space.PRIVATE)
        .forEach(buffer ->
            entry.bases.put(buffer, code.area((long) buffer.size() * buffer.type().bytes())));
    DebugInfo debugInfo = DebugInfo.forCpu(kernel);
    BodyEmitter body =
        new BodyEmitter(code, entry, Pipeline.cpuSchedule(1, 1).run(kernel), 1, debugInfo);
    String top = code.label("item");
    code.begin(top);
    fibers.awaitWorkItem(code, entry.position);
    body.emit(null);
    code.jump(top);
    Fibers.Scheduler scheduler = fibers.scheduler(symbol, code.frameBytes());
    String module =
        scheduler.text()
            + code.function(
                "define internal void "
                    + FUNCTION
                    + "(ptr %fiber) noinline optnone nounwind \"frame-pointer\"=\"all\" !dbg "
                    + debugInfo.subprogram())
            + FAULT
            + StackSwitch.functions(machine)
            + body.constants()
            + debugInfo.text();
    return CpuModule.of(module, kernel, schedule, scheduler.scratchBytes());
  }

  /** Nothing has a position until the arguments are in place, so a breakpoint comes after that. */
  @Override
  public boolean hasPrologue() {
    return true;
  }

  @Override
  public void barrier(ExecutionScope scope, List<LlvmBuilder.Slot> live) {
    Fibers.await(code, scope);
  }

  @Override
  public void failing() {
    code.emit("call void @heddle_fault()");
  }
}
