package dev.heddle.backend.cpu;

import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Outcome;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.LowerLoops;
import dev.heddle.language.pass.Pipeline;
import dev.heddle.language.range.Proof;
import dev.heddle.language.range.Prover;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A kernel on the CPU, compiled once for each variant that its launches have needed. */
final class CpuKernel implements Backend.Executable {
  private final Kernel kernel;
  private final Prover prover;
  private final CpuResources resources;
  private final int[] accumulated;
  private final boolean suitsBlocks;
  private final boolean hasLoops;
  private final boolean suitsFewRows;
  private final Map<CpuVariant, NativeKernel> variants = new ConcurrentHashMap<>();

  private volatile @Nullable Compiled latest;
  private @Nullable Boolean suitsWide;

  private record Compiled(CpuVariant variant, NativeKernel code) {}

  CpuKernel(Kernel kernel, CpuResources resources) {
    this.kernel = kernel;
    this.resources = resources;
    Kernel lowered = LowerLoops.run(kernel);
    prover = Prover.ofChecks(lowered);
    accumulated = Accumulators.idsIn(kernel);
    suitsBlocks = BlockHeight.suits(lowered);
    hasLoops = kernel.hasLoops();
    suitsFewRows = BlockHeight.suitsFewRows(lowered);
  }

  private CpuVariant variantFor(Launch launch) {
    int workers = resources.threads();
    return new CpuVariant(
        prover.proofFor(launch),
        Accumulators.areExclusive(accumulated, launch, workers),
        suitsBlocks && BlockHeight.suits(launch, workers),
        suitsFewRows ? BlockHeight.fewRows(launch) : 0,
        WideVectors.suits(launch, workers, hasLoops) && suitsWide(),
        StreamedArrays.of(launch, workers));
  }

  private boolean suitsWide() {
    Boolean known = suitsWide;
    if (known == null) {
      known = !suitsBlocks && WideVectors.suits(LowerLoops.run(kernel));
      suitsWide = known;
    }
    return known;
  }

  /** The LLVM module and the schedule that would run this launch. */
  CpuModule entry(Launch launch, Machine machine) {
    CpuVariant variant = variantFor(launch);
    return CpuModule.of(
        Pipeline.cpuVariant(variant.proof()).run(kernel),
        machine,
        variant,
        LlvmBuilder.symbol(kernel.name()));
  }

  private Compiled variant(Launch launch) {
    CpuVariant wanted = variantFor(launch);
    Compiled known = latest;
    if (known == null || !known.variant.isSame(wanted)) {
      if (!variants.containsKey(wanted)) {
        resources
            .supervisor()
            .withoutContext(() -> variants.computeIfAbsent(wanted, this::compile));
      }
      known = new Compiled(wanted, Objects.requireNonNull(variants.get(wanted)));
      latest = known;
    }
    return known;
  }

  private NativeKernel compile(CpuVariant variant) {
    return Job.withLlvm(() ->
        NativeKernel.compile(Pipeline.cpuVariant(variant.proof()).run(kernel), variant, resources));
  }

  @Override
  public void prepare(Launch launch) {
    variant(launch);
  }

  @Override
  public List<String> explain(Launch launch) {
    CpuVariant variant = variantFor(launch);
    Kernel proved = Pipeline.cpuVariant(variant.proof()).run(kernel);
    int width = CpuSchedule.choose(proved, variant, Machine.host()).width();
    List<String> lines =
        new ArrayList<>(
            List.of(
                width == 1
                    ? "one work-item at a time, without vectors"
                    : width + " work-items in a vector"));
    Statement.all(proved.body()).stream()
        .filter(Statement.Fallible.class::isInstance)
        .collect(
            Collectors.groupingBy(
                check -> check.site().span().line(), TreeMap::new, Collectors.counting()))
        .forEach((line, count) ->
            lines.add(
                "line " + line + ": " + Wording.count(count, "check") + " not proved needless"));
    return lines;
  }

  @Override
  public void close() {
    variants.values().forEach(compiled -> compiled.code().close());
  }

  @Override
  public long bytesAway(Launch launch) {
    long bytes = 0;
    for (NdArray array : launch.arrays()) {
      bytes += array.bytesOnDevice();
    }
    return bytes;
  }

  @Override
  public Outcome run(Launch launch, Consumer<Outcome.Message> printed) {
    return CpuLaunch.of(variant(launch).code, launch, resources).run(printed);
  }

  @Override
  public Backend.@Nullable Plan plan(Launch launch) {
    Compiled compiled = variant(launch);
    return compiled.code.prints()
        ? null
        : new Repeated(
            prover,
            compiled.variant.proof(),
            launch,
            CpuLaunch.of(compiled.code, launch, resources));
  }

  /** Of all that picks a variant, only the proof can depend on a scalar. */
  private record Repeated(Prover prover, Proof proof, Launch launch, CpuLaunch prepared)
      implements Backend.Plan {

    @Override
    public @Nullable Outcome run() {
      return prover.wouldGive(proof, launch) ? prepared.run(_ -> {}) : null;
    }
  }
}
