package dev.heddle.nodes.library.complex;

import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the definitions of complex operations need of the interpreter, or of the partial evaluator.
 */
public interface Reals<T> {
  T apply(Op op, List<T> operands);

  T convert(T value, ScalarType to);

  /** Of the prelude's {@code complex.hed}. */
  T callPrelude(String name, List<T> arguments);

  T of(Object constant);

  /** Null if only the running program has it. */
  @Nullable Object known(T value);

  T pair(T real, T imag);

  /** Null unless it is complex. */
  @Nullable List<T> parts(T value);

  /** Of a scalar, a literal or an array's elements; null for any other value. */
  @Nullable OperandType type(T value);

  boolean isArray(T value);

  String describe(T value);

  /** Whether a derivative may be taken of what is computed now. */
  boolean isDifferentiating();
}
