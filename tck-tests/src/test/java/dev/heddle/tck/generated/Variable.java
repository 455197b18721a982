package dev.heddle.tck.generated;

import java.util.List;

/** A local that certainly has a value, and what it may hold. */
sealed interface Variable {
  String name();

  record Scalar(String name, ScalarType type) implements Variable {}

  /** Never assigned again, and the same in a whole group. */
  record Uniform(String name, ScalarType type) implements Variable {}

  /** Any of several scalar types. Unless it is {@code numeric}, it may be none or a bool too. */
  record Mixed(String name, List<ScalarType> types, boolean numeric) implements Variable {}

  /** A complex number, with the type of its parts. */
  record Complex(String name, ScalarType part) implements Variable {}

  /** A private array of the program's row length. */
  record Array(String name, ScalarType type) implements Variable {}

  /** A view of an input, never empty, whose start, length and stride vary. */
  record View(String name, ScalarType type) implements Variable {}

  /** A tuple or a record of two scalars. */
  record Pair(String name, ScalarType first, ScalarType second, boolean isRecord)
      implements Variable {
    Code firstPart() {
      return Code.of(isRecord ? "$.first" : "$[0]", name);
    }

    Code secondPart() {
      return Code.of(isRecord ? "$.second" : "$[1]", name);
    }
  }
}
