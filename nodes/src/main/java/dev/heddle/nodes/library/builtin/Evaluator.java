package dev.heddle.nodes.library.builtin;

import java.util.List;

/** The interpreter or the partial evaluator, for code that hands an operation to the library. */
public interface Evaluator<T> {
  T constant(Object value);

  T tuple(List<T> elements);

  /** As {@link ValueKinds#of}. */
  String describe(T value);

  /** Of an array, computed or not; 0 for anything else. */
  int rank(T value);

  /** Calls a function of the library with all its arguments. */
  T call(String file, String name, List<T> arguments);
}
