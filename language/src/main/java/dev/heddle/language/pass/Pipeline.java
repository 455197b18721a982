package dev.heddle.language.pass;

import dev.heddle.language.ir.IrVerifier;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** The passes between the partial evaluator and the targets, in order. */
public final class Pipeline {
  private record Pass(String name, UnaryOperator<Kernel> rewrite) {}

  private static final Pass LOWER = new Pass("lower collectives", LowerCollectives::run);
  private static final Pass PRUNE = new Pass("remove dead code", RemoveDeadCode::run);
  private static final Pass FOLD =
      new Pass("peel loops and propagate constants", PropagateConstants::run);
  private static final Pass SPLIT = new Pass("split variables", SplitVariables::run);

  private Pipeline() {}

  /** For a debugger, each statement stays in one copy, and computes what the source says. */
  public static Kernel optimize(Kernel kernel) {
    assert isValid(kernel, "partial evaluation");
    return run(
        kernel,
        kernel.debugging().showsLocals() ? List.of(PRUNE) : List.of(PRUNE, FOLD, PRUNE, SPLIT));
  }

  /** For a target that has only barriers and shared memory. */
  public static Kernel withoutCollectives(Kernel kernel) {
    return kernel.hasCollectives() ? run(kernel, List.of(LOWER, PRUNE)) : kernel;
  }

  /** The emitter keeps across a barrier only what is live, so it must not be given dead code. */
  public static Kernel pruned(Kernel kernel) {
    return run(kernel, List.of(PRUNE));
  }

  /** For a target that runs one work-item at a time. */
  public static Kernel withHoistedChecks(Kernel kernel) {
    return run(kernel, List.of(new Pass("hoist checks", HoistChecks::run), SPLIT));
  }

  /** For a target that runs work-items in the lanes of a vector. */
  public static Kernel withLatchedCounters(Kernel kernel, Predicate<Label> isDivergent) {
    return run(
        kernel,
        List.of(new Pass("latch counters", input -> LatchCounters.run(input, isDivergent)), PRUNE));
  }

  /** For a target that looks for a stop in each turn of a loop that is not counted. */
  public static Kernel withPolls(Kernel kernel, Predicate<Operand> isUniform) {
    return run(kernel, List.of(new Pass("place polls", input -> PlacePolls.run(input, isUniform))));
  }

  /** With Java's assertions on, as in the tests, verifies the IR after every pass. */
  private static Kernel run(Kernel input, List<Pass> passes) {
    Kernel kernel = input;
    for (Pass pass : passes) {
      kernel = pass.rewrite().apply(kernel);
      assert isValid(kernel, pass.name());
    }
    return kernel;
  }

  private static boolean isValid(Kernel kernel, String step) {
    try {
      IrVerifier.verify(kernel);
      return true;
    } catch (IllegalStateException e) {
      throw new IllegalStateException("after the step: " + step, e);
    }
  }
}
