package dev.heddle.nodes.runtime.trace;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An operation on arrays, as a {@link Trace} takes it. It is data, so that a checkpoint can run it
 * again.
 */
public interface Step {
  /** How a derivative is wanted. If it {@code isLast}, nothing differentiates it again. */
  record Mode(Predicate<Storage> isActive, boolean isReverse, boolean isLast) {
    public boolean isActive(NdArray array) {
      return array.type().isFloat() && isActive.test(array.storage());
    }
  }

  List<NdArray> reads();

  List<NdArray> writes();

  /** Whether it sets every element of what it writes. */
  default boolean overwrites() {
    return true;
  }

  /** Whether nothing has used the elements that it writes. */
  default boolean isFresh() {
    return false;
  }

  /** The same on other memory. */
  Step over(UnaryOperator<NdArray> place);

  /** No trace is on meanwhile. */
  void execute();

  /** Null if it has nothing to do with what is active. */
  @Nullable StepDerivative differentiate(Mode mode);
}
