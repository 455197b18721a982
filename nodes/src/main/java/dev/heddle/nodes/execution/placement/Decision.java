package dev.heddle.nodes.execution.placement;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.BackendKind;
import org.jspecify.annotations.Nullable;

/**
 * Where one launch runs.
 *
 * @param executable null for the interpreter
 * @param timed whether the launch must be waited for, and its time reported
 */
public record Decision(
    BackendKind backend, Backend.@Nullable Executable executable, boolean timed) {
  public static final Decision INTERPRETER = new Decision(BackendKind.INTERP, null, false);

  public boolean isGpu() {
    return backend == BackendKind.CUDA;
  }
}
