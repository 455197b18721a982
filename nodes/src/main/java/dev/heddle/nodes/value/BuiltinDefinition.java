package dev.heddle.nodes.value;

/** Where a {@link Builtin} is defined, for the interpreter and the partial evaluator alike. */
public sealed interface BuiltinDefinition {
  /**
   * The function {@code builtin_NAME} in a file of the prelude. It gets the arguments that were
   * given, checked against the kinds in the builtin's signature.
   */
  record InPrelude(String file) implements BuiltinDefinition {}

  /** In Java. */
  enum Native implements BuiltinDefinition {
    /** The compiler must know it: the interpreter runs it, and the evaluator makes IR of it. */
    PRIMITIVE,
    /** A kernel needs static arguments, and gets the interpreter's result as a constant. */
    PRECOMPUTED,
    /** Only ordinary code may use it. */
    HOST_ONLY
  }
}
