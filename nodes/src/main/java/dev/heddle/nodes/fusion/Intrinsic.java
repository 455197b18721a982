package dev.heddle.nodes.fusion;

/** A function that only the prelude can name. */
public enum Intrinsic {
  /**
   * {@code one_type(v, T)} is {@code v}. A kernel is refused unless that has one scalar type, which
   * is {@code T} if that is not none.
   */
  ONE_TYPE,

  /**
   * {@code use_lanes(n)} has a CPU put so many work-items in a vector. Only the author of a kernel
   * knows how it moves through the caches.
   */
  USE_LANES
}
