package dev.heddle.nodes.runtime;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.CallSite;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.KernelValue;
import org.jspecify.annotations.Nullable;

/**
 * How nodes and the library run kernels. The launcher implements it from a layer above, since it
 * evaluates their nodes. Arguments are those that the kernel's binder gives.
 */
public interface Launches {
  /**
   * What partial evaluation has found.
   *
   * @param resultType what the user's function gives, unless that always fails
   * @param isComplex whether that is the type of its result's parts
   * @param needsBackend whether it may run for any time, or gdb is to stop in it
   */
  record Evaluation(@Nullable ScalarType resultType, boolean isComplex, boolean needsBackend) {}

  /** If {@code interpreted}, no backend is asked. */
  void launch(
      KernelValue kernel, CallSite site, Object[] arguments, CallStack stack, boolean interpreted);

  /**
   * Runs a kernel of the prelude on the CPU if its code is there, and else has that compiled
   * meanwhile.
   */
  boolean launchIfCompiled(KernelValue kernel, CallSite site, Object[] arguments, CallStack stack);

  /** Runs a kernel of the prelude, and gives its plan unless it cannot have one. */
  @Nullable PlannedLaunch launchAndPlan(KernelValue kernel, CallSite site, Object[] arguments);

  /** What has come of a {@link #multiply}. */
  enum Product {
    DONE,
    NOT_YET,
    FOR_A_KERNEL
  }

  /**
   * Multiplies a matrix by a matrix or a vector on the CPU. Unless it {@code waits}, it does so
   * only once another thread has compiled the code.
   */
  Product multiply(NdArray result, NdArray a, NdArray b, boolean waits);

  LaunchSite newSite(CallSite call);

  /** Checks and evaluates a kernel, without running it. */
  Evaluation evaluate(KernelValue kernel, CallSite site, Object[] arguments);

  /** Waits for every launch, and throws the error of one that has failed meanwhile. */
  void finish();

  boolean hasUsedGpu();

  /** The backend that was asked for, or that {@code auto} has come to mean. */
  BackendKind backend();

  /**
   * False if kernels are known to be interpreted. It loads nothing. A named backend that cannot run
   * fails when it is used.
   */
  boolean compilesKernels();

  /**
   * Like {@link #compilesKernels}, for work that is about to be compiled: {@code auto} waits for
   * LLVM to load, and comes to mean {@code interp} if it does not.
   */
  boolean awaitCompiler();

  /** Whether a debugger is attached. */
  boolean isDebugged();
}
