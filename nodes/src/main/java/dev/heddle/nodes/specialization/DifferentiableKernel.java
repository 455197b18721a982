package dev.heddle.nodes.specialization;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.derivative.EmitContext;
import dev.heddle.language.derivative.Launchable;
import dev.heddle.language.ir.DebugLevel;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.nodes.tree.base.LoopKernels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A kernel or a loop, evaluated for one signature so that derivatives can be taken of it. It keeps
 * the evaluator, which emits their math and their rules.
 */
public final class DifferentiableKernel {
  private final KernelEvaluator pe;
  private final Activation frame;
  private final @Nullable Launchable code;
  private final @Nullable LoopBoundary boundary;
  private final Residual residual;

  /** {@code kernel} is null for a loop that has been refused. */
  DifferentiableKernel(
      KernelEvaluator pe,
      Activation frame,
      @Nullable Kernel kernel,
      @Nullable LoopBoundary boundary) {
    this.pe = pe;
    this.frame = frame;
    this.boundary = boundary;
    Kernel empty =
        new Kernel(
            "",
            frame.code().span(),
            1,
            List.of(),
            0,
            List.of(),
            false,
            0,
            false,
            DebugLevel.LINES,
            List.of(),
            List.of());
    residual =
        pe.residual(Objects.requireNonNullElse(kernel, empty).withBody(List.of()), null, null);
    code = kernel == null ? null : launchable(kernel);
  }

  private Launchable launchable(Kernel kernel) {
    List<Launchable.Layout> layouts = new ArrayList<>(pe.inputs().layouts());
    if (kernel.ofElements()) {
      // An element's rows are its own, and a launch has checked that for those that it writes
      // through a map.
      IntStream.range(0, layouts.size())
          .forEach(id ->
              layouts.set(
                  id,
                  new Launchable.Layout(
                      0,
                      0,
                      false,
                      pe.inputs().isOwnRow(id)
                          || Arrays.stream(residual.writtenIds())
                              .anyMatch(written -> written == id))));
    }
    boolean isReproducible =
        boundary == null && (kernel.ofElements() || frame.code().span().source().isInternal());
    return new Launchable(kernel, layouts, isReproducible)
        .withArrays(boundary == null ? List.of() : boundary.outputs());
  }

  /** Null for a loop that cannot be a kernel. */
  public @Nullable Launchable code() {
    return code;
  }

  /** Whether it is still right for the globals as they are now. Adds those to {@code values}. */
  public boolean admits(LaunchValues values) {
    return residual.admits(values);
  }

  public int[] writtenIds() {
    return residual.writtenIds();
  }

  /** Does work that emits code. */
  public <T> T emitting(Function<EmitContext, T> work) {
    return pe.context()
        .state()
        .withEnoughStack(() ->
            pe.within(
                frame,
                () -> {
                  List<Statement> outer = pe.ir().redirect(new ArrayList<>());
                  try {
                    return work.apply(pe.emitContext());
                  } finally {
                    pe.ir().redirect(outer);
                  }
                }));
  }

  /** For a kernel that has been made from it. */
  public Residual residualOf(Kernel finished, Kernel unlowered) {
    return residual.derived(finished, unlowered);
  }

  /** For a loop: new arrays for what it leaves, which follow the launch's own. */
  public List<NdArray> newOutputs() {
    return Objects.requireNonNull(boundary).newOutputs();
  }

  /** What the loop has left in those. */
  public LoopKernels.Result resultOf(List<NdArray> arrays) {
    return Objects.requireNonNull(boundary).decode(arrays);
  }
}
