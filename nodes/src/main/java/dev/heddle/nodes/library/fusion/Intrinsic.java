package dev.heddle.nodes.library.fusion;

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
  AXIS_OF,
  /** {@code describe(v)} names a value's kind as errors do: "a tuple", "an array of f32". */
  DESCRIBE,
  /** {@code is_array(v)}, real or complex. */
  IS_ARRAY,
  /** {@code is_scalar(v)}: a number or bool. */
  IS_SCALAR,
  /** {@code arranged(a, order)} is the view whose axes are those named; none is a new axis. */
  ARRANGED,
  /** {@code characters(text)} is the tuple of its code points. */
  CHARACTERS,
  /** {@code ranked(strings)} gives the distinct ones in order, and each one's place among those. */
  RANKED,
  /** {@code figure(record)}; see {@code Figures}. */
  FIGURE,
  /** {@code in_kernel()}: whether new arrays need static shapes, and nothing can be launched. */
  IN_KERNEL,
  /**
   * {@code worth_launching(f, work)} says whether so many steps of the function {@code f} are
   * quicker in a kernel. The answer depends on the backend and on the past, so no result may.
   */
  WORTH_LAUNCHING,
  /**
   * {@code outlined(f, arguments...)} calls a function of which native code has one copy, not one
   * for each call.
   */
  OUTLINED,
  /**
   * {@code interpreted(f, arguments...)} calls a function without a result, which native code does
   * not take in.
   */
  INTERPRETED,
  /**
   * {@code remembered(f, n, T)} is {@code f(n, T)}, perhaps from an earlier call. In native code it
   * must be a vector of T.
   */
  REMEMBERED
}
