package dev.heddle.nodes.placement;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Launch;
import org.jspecify.annotations.Nullable;

/** Where the launches of one version of a kernel run. */
public interface Placement {
  /**
   * Where one launch runs.
   *
   * @param executable null for the interpreter
   * @param timed whether the launch must be waited for, and its time reported
   */
  record Choice(String backend, Backend.@Nullable Executable executable, boolean timed) {
    public static final Choice INTERPRETER = new Choice("interp", null, false);

    public boolean isGpu() {
      return backend.equals(Backends.GPU);
    }
  }

  Choice choose(Launch launch);

  /** For a launch that finishes the work of {@code leader}, and belongs where its data is. */
  default Choice follow(Launch launch, Choice leader) {
    return choose(launch);
  }

  /** After a launch that was timed. */
  default void ran(Choice choice, long nanos) {}
}
