package dev.heddle.backend.cpu;

import dev.heddle.backend.cache.CodeCache;
import dev.heddle.backend.jars.LlvmLibrary;
import dev.heddle.backend.llvm.Compilation;
import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.backend.llvm.PerfFiles;
import dev.heddle.backend.ptx.PtxKernel;
import dev.heddle.backend.routine.ProductEmitter;
import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Obstacle;
import dev.heddle.language.backend.UnitBackend;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.ir.IrPrinter;
import dev.heddle.language.ir.Kernel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code cpu} backend of one context. */
public final class CpuBackend implements Backend {
  private final CpuResources resources;

  /** Found by the service loader. */
  public static final class Provider implements Backend.Provider {
    @Override
    public BackendKind kind() {
      return BackendKind.CPU;
    }

    @Override
    public @Nullable Obstacle obstacle() {
      return LlvmLibrary.obstacle();
    }

    @Override
    public List<String> devices() {
      Machine machine = Job.withLlvm(Machine::host);
      return List.of(
          machine.cpu()
              + ", "
              + Wording.count(Runtime.getRuntime().availableProcessors(), "core")
              + ", "
              + 8 * machine.vectorBytes()
              + "-bit vectors");
    }

    @Override
    public Backend open(Settings settings) {
      return new CpuBackend(settings);
    }
  }

  private CpuBackend(Settings settings) {
    Path perf = settings.perf();
    resources =
        new CpuResources(
            settings.threads(),
            new Workspace(),
            new CodeCache(settings.cache()),
            settings.supervisor(),
            settings.warnings(),
            settings.describesUnits(),
            perf == null ? null : new PerfFiles(perf, settings.warnings()));
  }

  @Override
  public Executable compile(Kernel kernel) {
    return new KernelForms(kernel, resources);
  }

  @Override
  public Optional<UnitBackend> units() {
    return StackSwitch.suits(System.getProperty("os.arch"))
        ? Optional.of(new CpuUnits(resources))
        : Optional.empty();
  }

  @Override
  public Optional<Multiplier> multiplier(ProductKind kind) {
    return ProductEmitter.suits(kind.type()) && units().isPresent()
        ? Optional.of(new CpuMultiplier(kind, resources))
        : Optional.empty();
  }

  /** The PTX is among them, since it needs no GPU. */
  @Override
  public Map<String, byte[]> stages(Kernel kernel, Launch launch) {
    Machine machine = Job.withLlvm(Machine::host);
    Map<String, byte[]> stages = new LinkedHashMap<>();
    CpuModule entry = new KernelForms(kernel, resources).entry(launch, machine);
    String module = entry.module();
    stages.put("ir", IrPrinter.print(kernel).getBytes(StandardCharsets.UTF_8));
    stages.put("ll", module.getBytes(StandardCharsets.UTF_8));
    stages.putAll(
        Job.forHost(module, machine, !kernel.debugging().showsLocals()).run(Compilation::stages));
    PtxKernel gpu = new PtxKernel(kernel);
    String schedule = entry.schedule().describe() + gpu.variantFor(launch).describe();
    stages.put("schedule", schedule.getBytes(StandardCharsets.UTF_8));
    stages.put(
        "ptx",
        gpu.module(gpu.variantFor(launch), Machine.gpu(Machine.OLDEST_GPU))
            .job()
            .run(Compilation::assembly));
    return stages;
  }

  /** The workers and the code belong to the JVM. */
  @Override
  public void close() {}
}
