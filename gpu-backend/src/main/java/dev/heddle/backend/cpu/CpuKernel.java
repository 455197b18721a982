package dev.heddle.backend.cpu;

import dev.heddle.backend.cache.CodeCache;
import dev.heddle.backend.emit.Code;
import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Outcome;
import dev.heddle.language.backend.Supervisor;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.range.Proof;
import dev.heddle.language.range.Prover;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A kernel on the CPU, compiled once for each variant that its launches have needed. */
final class CpuKernel implements Backend.Executable {
  private final Kernel kernel;
  private final Prover prover;
  private final WorkerPool pool;
  private final CodeCache cache;
  private final Supervisor supervisor;
  private final Map<Variant, NativeKernel> variants = new ConcurrentHashMap<>();

  /** With plain methods, since a record's own are slow until the JVM has compiled them. */
  private record Variant(Proof proof, boolean exclusive) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Variant that
          && exclusive == that.exclusive
          && proof.doubts().equals(that.proof.doubts());
    }

    @Override
    public int hashCode() {
      return proof.doubts().hashCode();
    }
  }

  CpuKernel(Kernel kernel, WorkerPool pool, CodeCache cache, Supervisor supervisor) {
    this.supervisor = supervisor;
    this.kernel = kernel;
    this.pool = pool;
    this.cache = cache;
    prover = Prover.ofChecks(kernel);
  }

  private Variant variantFor(Launch launch) {
    return new Variant(
        prover.proofFor(launch), Accumulators.areExclusive(kernel, launch, pool.size()));
  }

  /** The LLVM module that would run this launch. */
  String module(Launch launch, Machine machine) {
    Variant variant = variantFor(launch);
    return Entry.of(
            variant.proof.withoutSafeChecks(kernel),
            machine,
            variant.exclusive,
            Code.symbol(kernel.name()))
        .module();
  }

  private NativeKernel variant(Launch launch) {
    return variants.computeIfAbsent(
        variantFor(launch),
        variant ->
            Job.withLlvm(() ->
                NativeKernel.compile(
                    variant.proof.withoutSafeChecks(kernel), variant.exclusive, cache)));
  }

  @Override
  public void prepare(Launch launch) {
    variant(launch);
  }

  @Override
  public long bytesAway(Launch launch) {
    return launch.arrays().stream().mapToLong(NdArray::bytesOnDevice).sum();
  }

  @Override
  public Outcome run(Launch launch, Consumer<Outcome.Message> printed) {
    return new CpuLaunch(variant(launch), launch, cache).run(pool, supervisor, printed);
  }
}
