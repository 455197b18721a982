package dev.heddle.nodes.runtime.trace;

import dev.heddle.language.array.NdArray;
import org.jspecify.annotations.Nullable;

/**
 * The memory of a {@link StepDerivative}. An active storage has a shadow, laid out like itself, for
 * its tangents or weights.
 */
public interface Shadows {
  /** With the contents that it had before the step. */
  NdArray original(NdArray array);

  /** Null if there is none yet, which stands for zeros. */
  @Nullable NdArray existing(NdArray array);

  NdArray shadow(NdArray array);

  /** A shadow for the caller to fill, if the array is all of a storage that has none; else null. */
  @Nullable NdArray unfilled(NdArray array);

  /** Sets its shadow to 0. */
  void clear(NdArray array);
}
