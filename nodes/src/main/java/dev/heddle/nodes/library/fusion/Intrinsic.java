package dev.heddle.nodes.library.fusion;

import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.TypeValue;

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
  USE_LANES,

  /** {@code is_float(T)}. With this and the next two, the prelude need not list the types. */
  IS_FLOAT,

  /** {@code precision(T)} is the number of bits in a float type's significand. */
  PRECISION,

  /** {@code signed_like(T)} is the signed integer type of the same size. */
  SIGNED_LIKE;

  /** What it gives in ordinary code. */
  public Object apply(Object first) {
    return switch (this) {
      case ONE_TYPE -> first;
      case USE_LANES -> None.VALUE;
      case IS_FLOAT -> ((TypeValue) first).type().isFloat();
      case PRECISION -> (long) ((TypeValue) first).type().format().precision();
      case SIGNED_LIKE -> new TypeValue(ScalarType.signed(((TypeValue) first).type().bytes()));
    };
  }
}
