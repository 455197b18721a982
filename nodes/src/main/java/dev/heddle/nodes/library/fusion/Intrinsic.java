package dev.heddle.nodes.library.fusion;

import dev.heddle.language.array.Shapes;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TypeValue;
import java.util.List;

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

  /**
   * {@code reduce_run(reduction, start, count, element, extent)} combines {@code element(0)} up to
   * {@code element(count - 1)}, in the type of {@code start}, as one run or one untiled line of the
   * order of sums.
   */
  REDUCE_RUN,

  /** {@code is_float(T)}. With this and the next two, the prelude need not list the types. */
  IS_FLOAT,

  /** {@code precision(T)} is the number of bits in a float type's significand. */
  PRECISION,

  /** {@code signed_like(T)} is the signed integer type of the same size. */
  SIGNED_LIKE,
  /**
   * {@code integer(v, what)} is {@code v} as an {@code i64}, or an error that says what it is for.
   */
  INTEGER,
  /** {@code axis_of(axis, rank)} counts from the first axis. A kernel needs a static one. */
  AXIS_OF;

  /** What it gives in ordinary code. */
  public Object apply(List<Object> arguments) {
    Object first = arguments.getFirst();
    return switch (this) {
      case ONE_TYPE -> first;
      case USE_LANES -> None.VALUE;
      case INTEGER -> Scalars.integer(first, (String) arguments.getLast());
      case AXIS_OF ->
          (long)
              Shapes.axis(
                  Scalars.integer(first, "an axis"),
                  (int) Scalars.integer(arguments.getLast(), "a rank"));

      case REDUCE_RUN -> throw new IllegalStateException("only compiled kernels reduce runs");
      case IS_FLOAT -> ((TypeValue) first).type().isFloat();
      case PRECISION -> (long) ((TypeValue) first).type().format().precision();
      case SIGNED_LIKE -> new TypeValue(ScalarType.signed(((TypeValue) first).type().bytes()));
    };
  }
}
