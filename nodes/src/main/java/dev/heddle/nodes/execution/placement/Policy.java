package dev.heddle.nodes.execution.placement;

import dev.heddle.language.backend.Launch;

/** How one value of {@code --backend} places the launches of one version of a kernel. */
interface Policy {
  Decision decide(Launch launch);

  /** See {@link Placement#follow}. */
  default Decision follow(Launch launch, Decision leader) {
    return decide(launch);
  }

  /** See {@link Placement#repeats}. */
  default boolean repeats(long items) {
    return true;
  }

  /** After a launch that was timed. */
  default void ran(Decision decision, long items, long nanos) {}

  default void close() {}
}
