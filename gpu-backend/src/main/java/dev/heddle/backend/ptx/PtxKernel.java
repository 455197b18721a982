package dev.heddle.backend.ptx;

import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.pass.GroupUniformity;
import dev.heddle.language.pass.Pipeline;
import dev.heddle.language.range.Prover;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A kernel on its way to a GPU: which variants it has, and which of them a launch may use. */
public final class PtxKernel {
  /** The most threads in a block of a kernel without groups. */
  public static final int BLOCK = 256;

  /** The limit of a grid along y and z. */
  public static final int MOST_BLOCK_ROWS = 65_535;

  /** Leaves room for the threads past its end, and for a stride over it. */
  public static final long SMALL_RANGE = 1 << 30;

  private final Kernel kernel;
  private final PtxParameters parameters;
  private final Set<Buffer> changed;
  private final @Nullable WideAccesses widening;
  private final boolean optimized;
  private final Prover prover;
  private final EqualSizes sizes;

  /** {@code sharedBytes} leaves out the copies of aggregated arrays, which come after it. */
  public record Module(Job job, long sharedBytes) {}

  public PtxKernel(Kernel source) {
    optimized = !source.debugging().showsLocals();
    kernel = Pipeline.GPU.run(source);
    prover = Prover.ofEverything(kernel);
    parameters = new PtxParameters(kernel);
    changed = kernel.changed();
    sizes = new EqualSizes(parameters);
    widening = optimized ? WideAccesses.of(kernel) : null;
  }

  public Kernel kernel() {
    return kernel;
  }

  public PtxParameters parameters() {
    return parameters;
  }

  public boolean changes(Buffer array) {
    return changed.contains(array);
  }

  /** A group's threads may be waiting at the kernel's own barriers, and not come to flush. */
  private boolean canAggregate() {
    return optimized && kernel.group().isEmpty();
  }

  public PtxVariant variantFor(Launch launch) {
    return new PtxVariant(
        areApart(launch),
        widening != null && widening.allows(launch, parameters.arrays()),
        canAggregate() ? BlockCopies.choose(parameters.accumulators(), launch) : List.of(),
        optimized && isSmall(launch),
        optimized && isFromZero(launch),
        optimized ? sizes.of(launch) : Map.of(),
        prover.proofFor(launch));
  }

  private static boolean isSmall(Launch launch) {
    return Shapes.size(launch.extents()) <= SMALL_RANGE
        && Arrays.stream(launch.starts()).allMatch(start -> start == (int) start);
  }

  private static boolean isFromZero(Launch launch) {
    long[] extents = launch.extents();
    return isSmall(launch)
        && Shapes.size(extents) / extents[extents.length - 1] <= MOST_BLOCK_ROWS
        && Arrays.stream(launch.starts()).allMatch(start -> start == 0);
  }

  private boolean areApart(Launch launch) {
    for (Buffer written : parameters.arrays()) {
      for (Buffer other : changes(written) ? parameters.arrays() : List.<Buffer>of()) {
        if (!changes(other)
            && launch.arrays().get(written.id()).mayOverlap(launch.arrays().get(other.id()))) {
          return false;
        }
      }
    }
    return true;
  }

  public Module module(PtxVariant variant, Machine machine) {
    // Threads that a racy condition has parted would wait for each other in a shuffle for ever.
    boolean shuffles =
        GroupUniformity.holdsDespiteRaces(
            kernel,
            buffer ->
                buffer.space() == Buffer.Space.ARGUMENT && variant.apart() && !changes(buffer));
    Kernel proved = Pipeline.gpuVariant(variant.proof(), shuffles).run(kernel);
    PtxEntry entry = new PtxEntry(proved, kernel, parameters, variant, !shuffles);
    String text = entry.module();
    return new Module(new Job(text, machine, optimized), entry.sharedBytes());
  }
}
