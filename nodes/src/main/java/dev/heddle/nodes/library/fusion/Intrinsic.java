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
  REMEMBERED,
  /**
   * {@code traced(f, x, is_once, takes_complex)} gives {@code f(x)}, and a record of how it came
   * about.
   */
  TRACED,
  /** {@code pull_back(record, weights)} gives the derivative for that {@code x}. */
  PULL_BACK,
  /** {@code push_forward(f, x, tangents)} gives {@code f(x)} and its tangent. */
  PUSH_FORWARD,
  /**
   * {@code with_rule(f, rule, arguments, is_library)} is {@code f(arguments)}, whose derivative is
   * {@code rule(arguments, result, weight)}.
   */
  WITH_RULE,
  /** {@code checkpointed(f)} is {@code f()}. */
  CHECKPOINTED,
  /** {@code detached(x)} is a copy without a derivative. */
  DETACHED,
  /**
   * {@code differentiating()}: whether a derivative may be taken of what is computed now. No value
   * may depend on it.
   */
  DIFFERENTIATING,
  /** {@code with_slope(a, b)} is {@link Op#WITH_SLOPE}. */
  WITH_SLOPE,
  /** {@code strong_mul(a, b)} is {@link Op#STRONG_MUL}. */
  STRONG_MUL,
  /** {@code float_leaves(x)} is the tuple of the floats and float arrays in it. */
  FLOAT_LEAVES,
  /** {@code with_leaves(x, leaves)} has others in their places, and none for the rest. */
  WITH_LEAVES,
  /**
   * {@code like(f, run)} has the parameters of {@code f}, and calls {@code run} with a tuple of
   * them.
   */
  LIKE,
  /** {@code caller(f, arguments)} is the function that passes such a tuple to {@code f}. */
  CALLER,
  /** {@code zeros_for(x)} has zeros for each leaf that has a derivative, and none for the rest. */
  ZEROS_FOR,
  /** {@code is_omitted(v)}. */
  IS_OMITTED,
  /** No function: it stands in that tuple for an argument that was not given. */
  OMITTED
}
