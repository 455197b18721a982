package dev.heddle.backend.cpu;

import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.llvm.Compilation;
import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.LoadedCode;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.backend.routine.UnitModule;
import dev.heddle.language.backend.UnitBackend;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.IrPrinter;
import dev.heddle.language.ir.NativeUnit;
import dev.heddle.language.ir.Routine;
import dev.heddle.language.ir.Statement;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;

/** Compiles the ordinary code of one context. */
final class CpuUnits implements UnitBackend {
  /** For the C library's functions, and for a signal's handler. */
  private static final long SPARE_STACK = 256 << 10;

  private final CpuResources resources;

  /** {@code stackReserve} holds a frame of each of its functions. */
  record Compiled(LoadedCode code, long stackReserve) implements Code {
    @Override
    public void close() {
      code.close();
    }
  }

  CpuUnits(CpuResources resources) {
    this.resources = resources;
  }

  private Job job(UnitModule module, Machine machine) {
    Job job =
        Job.forHost(
            module.text()
                + (resources.describesUnits()
                    ? StackSwitch.functions(machine)
                    : StackSwitch.undescribed(machine)),
            machine,
            true);
    return job.optimized() ? job.withPasses(module.passes()) : job;
  }

  @Override
  public Code compile(NativeUnit unit) {
    return Job.withLlvm(() -> load(unit));
  }

  private Compiled load(NativeUnit unit) {
    Machine machine = Machine.host();
    String plain = LlvmBuilder.symbol(unit.name());
    UnitModule module = new UnitModule(unit, machine, plain, resources.describesUnits());
    Job named = job(module, machine);
    String key = named.key();
    String symbol = plain + "_" + key.substring(0, 32);
    LoadedCode code =
        new LoadedCode(
            symbol,
            resources.perfFiles(),
            () ->
                resources
                    .cache()
                    .get(key, () -> named.renamed(plain, symbol).run(Compilation::loadable)));
    long reserve =
        code.largeFrame() + (long) module.functionCount() * UnitModule.SMALL_FRAME + SPARE_STACK;
    if (reserve > WorkerPool.LARGEST_FRAME) {
      code.close();
      throw HeddleError.rule(
          "`%s` is too large to compile: it needs %d bytes of stack, and the limit is %d"
              .formatted(unit.name(), reserve, WorkerPool.LARGEST_FRAME));
    }
    for (Routine routine : unit.routines()) {
      for (Statement statement : Statement.all(routine.body())) {
        if (statement instanceof Statement.Call call
            && call.callee() == Callee.Primitive.MULTIPLY) {
          MatrixProduct.function(call.arguments().getFirst().type(), resources);
        }
      }
    }
    return new Compiled(code, reserve);
  }

  @Override
  public Map<String, byte[]> stages(NativeUnit unit) {
    Machine machine = Job.withLlvm(Machine::host);
    Job job =
        Job.withLlvm(() ->
            job(
                new UnitModule(
                    unit, machine, LlvmBuilder.symbol(unit.name()), resources.describesUnits()),
                machine));
    Map<String, byte[]> stages = new LinkedHashMap<>();
    stages.put("ir", IrPrinter.print(unit).getBytes(StandardCharsets.UTF_8));
    stages.put("ll", job.module().getBytes(StandardCharsets.UTF_8));
    stages.putAll(job.run(Compilation::stages));
    return stages;
  }

  @Override
  public Coroutine newCoroutine() {
    return new CpuCoroutine(resources, () -> false);
  }
}
