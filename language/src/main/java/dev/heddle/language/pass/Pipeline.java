package dev.heddle.language.pass;

import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.IrVerifier;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.range.Proof;
import java.util.List;
import java.util.function.Predicate;

/**
 * Every pass between the partial evaluator and the emitter, in order.
 *
 * <pre>
 * SHARED -+-> cpuVariant -> the target chooses a schedule -> cpuSchedule
 *         +-> GPU -> the target proves what it can of a launch -> gpuVariant
 * </pre>
 */
public final class Pipeline {
  private static final Pass REMOVE_DEAD_CODE = new Pass("remove-dead-code", RemoveDeadCode::run);
  private static final Pass SPLIT_VARIABLES = new Pass("split-variables", SplitVariables::run);
  private static final Pass LOWER_LOOPS = new Pass("lower-loops", LowerLoops::run);
  private static final Pass LOWER_COLLECTIVES =
      new Pass("lower-collectives", kernel -> LowerCollectives.run(kernel, ExecutionScope.GROUP));

  /** From what the partial evaluator emits to what every backend takes. */
  public static final Pipeline SHARED =
      new Pipeline(
          REMOVE_DEAD_CODE,
          new Pass("expand-reductions", ExpandReductions::run),
          new Pass("expand-math", ExpandMath::run),
          new Pass("flatten-indices", FlattenIndices::run),
          new Pass("propagate-constants", PropagateConstants::run).unlessDebugged(),
          REMOVE_DEAD_CODE,
          SPLIT_VARIABLES.unlessDebugged());

  /** Leaves the reductions that gain by it for a CPU's emitter. {@link #SHARED} comes next. */
  static final Pipeline CPU_LINES =
      new Pipeline(
          REMOVE_DEAD_CODE,
          new Pass("split-broadcasts", SplitBroadcasts::run),
          new Pass("vectorize-lines", VectorizeLines::run));

  /** For a GPU, whatever the launch. */
  public static final Pipeline GPU =
      new Pipeline(
          new Pass("hoist-checks", HoistChecks::run).onlyIf(Kernel::hasLoops).unlessDebugged(),
          LOWER_LOOPS,
          SPLIT_VARIABLES.unlessDebugged());

  /** For CPU code whose vectors cannot hold a whole subgroup. */
  public static final Pipeline SPLIT_SUBGROUPS =
      new Pipeline(
          new Pass(
              "lower-subgroups", kernel -> LowerCollectives.run(kernel, ExecutionScope.SUBGROUP)),
          REMOVE_DEAD_CODE);

  /** In statements. A CPU's form has second copies of some, and must stay within the size limit. */
  private static final int LARGEST_EXPANDED_AGAIN = 5000;

  private final List<Pass> passes;

  private Pipeline(Pass... passes) {
    this.passes = List.of(passes);
  }

  /** Runs {@link #SHARED}, and keeps what {@link #forCpu} needs. */
  public static Kernel shared(Kernel source) {
    Kernel kernel = SHARED.run(source);
    return Statement.all(kernel.body()).size() <= LARGEST_EXPANDED_AGAIN
            && !source.debugging().showsLocals()
            && source.lanes() == 0
            && (VectorizeLines.mayApply(source) || SplitBroadcasts.applies(source))
        ? kernel.expandedFrom(source)
        : kernel;
  }

  /** The form of a {@link #shared} kernel that a CPU runs. It has the same checks. */
  public static Kernel forCpu(Kernel kernel) {
    Kernel source = kernel.unexpanded();
    return source == null ? kernel : SHARED.run(CPU_LINES.run(source));
  }

  /** For the launches on a GPU that have this proof. Without shuffles it has only barriers. */
  public static Pipeline gpuVariant(Proof proof, boolean shuffles) {
    return new Pipeline(
        removeProvedChecks(proof),
        LOWER_COLLECTIVES.onlyIf(
            kernel -> !shuffles && kernel.hasCollectives(ExecutionScope.GROUP)),
        // Lowered collectives bring counted loops of their own.
        LOWER_LOOPS,
        REMOVE_DEAD_CODE);
  }

  /** For the launches on a CPU that have this proof. */
  public static Pipeline cpuVariant(Proof proof) {
    return new Pipeline(
        removeProvedChecks(proof),
        LOWER_COLLECTIVES.onlyIf(kernel -> kernel.hasCollectives(ExecutionScope.GROUP)),
        new Pass("linearize-lanes", LinearizeLanes::run)
            .onlyIf(kernel -> kernel.awaits(ExecutionScope.SUBGROUP))
            .unlessDebugged(),
        REMOVE_DEAD_CODE);
  }

  /** For code that runs {@code rows} vectors of {@code width} work-items at a time. */
  public static Pipeline cpuSchedule(int width, int rows) {
    Predicate<Kernel> mayDiverge = kernel -> width > 1 && kernel.hasLoops();
    return new Pipeline(
        new Pass("latch-counters", LatchCounters::run).onlyIf(mayDiverge),
        // The emitter keeps across a barrier only what is live, so it must get no dead code.
        REMOVE_DEAD_CODE.onlyIf(mayDiverge),
        new Pass("block-rows", kernel -> RowBlock.run(kernel, rows)).onlyIf(_ -> rows > 1),
        new Pass("unroll-periodic-loops", UnrollPeriodicLoops::run).onlyIf(mayDiverge),
        new Pass("split-interior", kernel -> SplitInterior.run(kernel, width))
            .onlyIf(_ -> width > 1),
        new Pass("unroll-row-walks", kernel -> UnrollRowWalks.run(kernel, width))
            .onlyIf(mayDiverge),
        new Pass("vectorize-rows", VectorizeRows::run)
            .onlyIf(kernel -> rows == 1 && kernel.hasLoops())
            .unlessDebugged(),
        new Pass("place-polls", kernel -> PlacePolls.run(kernel, width))
            .onlyIf(Kernel::hasLoops)
            .unlessDebugged(),
        LOWER_LOOPS);
  }

  private static Pass removeProvedChecks(Proof proof) {
    return new Pass("remove-proved-checks", kernel -> RemoveProvedChecks.run(kernel, proof));
  }

  List<Pass> passes() {
    return passes;
  }

  /** With Java's assertions on, as in the tests, verifies the IR before and after every pass. */
  public Kernel run(Kernel input) {
    assert isValid(input, "before " + passes.getFirst().name());
    Kernel kernel = input;
    for (Pass pass : passes) {
      Kernel before = kernel;
      kernel = pass.rewrite().apply(before);
      assert kernel.equals(before) || isValid(kernel, "after " + pass.name());
    }
    return kernel;
  }

  private static boolean isValid(Kernel kernel, String when) {
    try {
      IrVerifier.verify(kernel);
      return true;
    } catch (IllegalStateException e) {
      throw new IllegalStateException("the IR is invalid " + when, e);
    }
  }
}
