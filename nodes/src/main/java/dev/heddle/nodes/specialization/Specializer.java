package dev.heddle.nodes.specialization;

import dev.heddle.nodes.library.builtin.Builtins;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.value.KernelValue;
import org.graalvm.options.OptionValues;
import org.jspecify.annotations.Nullable;

/** Evaluates kernels and ordinary code for one context, with the parts of it that they may need. */
public record Specializer(
    OptionValues options, ContextState state, Fusion fusion, Builtins builtins) {
  /** Throws a {@link HeddleError} for a kernel that no backend may run. */
  public Residual specialize(KernelValue kernel, Signature signature, LaunchValues values) {
    return state.withEnoughStack(() -> KernelEvaluator.residualOf(this, kernel, signature, values));
  }

  /**
   * The same, to take its derivatives. {@code loop} is null for a kernel of the program's or the
   * prelude's.
   */
  public DifferentiableKernel differentiable(
      KernelValue kernel, Signature signature, LaunchValues values, @Nullable LoopSource loop) {
    return state.withEnoughStack(
        () -> KernelEvaluator.differentiable(this, kernel, signature, values, loop));
  }

  /** Throws a {@link Refusal} for code that is to stay in the interpreter. */
  public UnitResidual specialize(Region region) {
    return state.withEnoughStack(() -> UnitEvaluator.residualOf(this, region));
  }
}
