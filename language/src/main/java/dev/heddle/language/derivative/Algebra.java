package dev.heddle.language.derivative;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the rules in {@link Partials} compute with: operands of the IR, or parts of an array
 * expression.
 */
public interface Algebra<T> {
  T apply(Operation operation, List<T> operands);

  T constant(ScalarType type, long bits);

  /** Null unless it is static. */
  @Nullable Constant known(T value);

  ScalarType type(T value);
}
