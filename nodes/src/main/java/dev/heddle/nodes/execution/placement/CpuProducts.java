package dev.heddle.nodes.execution.placement;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.nodes.runtime.Launches;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Gives products with a matrix to the CPU's own code for them. Under {@code auto} on a machine with
 * a GPU, they go to the prelude's kernel once they have taken as long as the GPU needs to start.
 */
public final class CpuProducts {
  /** A guess for one core. */
  private static final double MULTIPLICATIONS_PER_NANO = 16;

  private final Backends backends;
  private final BackendChoice choice;
  private final Profile profile;
  private final Map<Backend.ProductKind, CompileQueue.Task<Optional<Backend.Multiplier>>> code =
      new HashMap<>();
  private double nanos;

  public CpuProducts(Backends backends, BackendChoice choice, Profile profile) {
    this.backends = backends;
    this.choice = choice;
    this.profile = profile;
  }

  /** See {@link Launches#multiply}. */
  public Launches.Product multiply(NdArray result, NdArray a, NdArray b, boolean waits) {
    nanos +=
        (double) result.size()
            * (double) b.length(0)
            / MULTIPLICATIONS_PER_NANO
            / backends.threads();
    Backend.ProductKind kind = Backend.ProductKind.of(a, b);
    if (kind == null
        || (choice.kind() == BackendKind.AUTO
            && nanos > OffloadCostModel.GPU_START
            && backends.autoGpu().exists())) {
      return Launches.Product.FOR_A_KERNEL;
    }
    Profile.Entry entry = profile.library("product");
    CompileQueue.Task<Optional<Backend.Multiplier>> task =
        code.computeIfAbsent(
            kind,
            _ -> {
              Supplier<Optional<Backend.Multiplier>> compile =
                  () ->
                      choice.kind() == BackendKind.AUTO
                              && backends.obstacle(BackendKind.CPU) != null
                          ? Optional.empty()
                          : entry.compiling(
                              BackendKind.CPU,
                              () -> backends.open(BackendKind.CPU).multiplier(kind));
              return waits ? new CompileQueue.Task<>(compile) : backends.later(compile);
            });
    if (!waits && !task.isDone()) {
      return Launches.Product.NOT_YET;
    }
    Backend.Multiplier multiplier = backends.await(task).orElse(null);
    if (multiplier == null) {
      return Launches.Product.FOR_A_KERNEL;
    }
    backends.finish();
    long start = System.nanoTime();
    multiplier.multiply(result, a, b);
    if (profile.isOn()) {
      entry.ran(BackendKind.CPU, System.nanoTime() - start);
    }
    return Launches.Product.DONE;
  }
}
