package dev.heddle.nodes.placement;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Launch;
import java.util.Objects;
import java.util.function.Supplier;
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

  /** For a kernel that may never need a backend. */
  static Placement onFirstUse(Supplier<Placement> place) {
    return new Placement() {
      private @Nullable Placement placed;

      @Override
      public Choice choose(Launch launch) {
        return placed().choose(launch);
      }

      @Override
      public Choice follow(Launch launch, Choice leader) {
        return placed().follow(launch, leader);
      }

      private Placement placed() {
        if (placed == null) {
          placed = place.get();
        }
        return placed;
      }

      @Override
      public void ran(Choice choice, long nanos) {
        Objects.requireNonNull(placed).ran(choice, nanos);
      }
    };
  }
}
