package dev.heddle.tck.ordinary;

import dev.heddle.tck.generated.ScalarType;
import java.util.List;

/** What the generator knows of a value: enough to use it without an error. */
sealed interface Form {
  record Scalar(ScalarType type) implements Form {}

  record Array(ScalarType type, List<Integer> shape) implements Form {
    int size() {
      return Shapes.size(shape);
    }

    int rank() {
      return shape.size();
    }
  }

  record Tuple(List<Form> items) implements Form {}

  /** A record whose fields are {@code x0}, {@code x1} and so on. */
  record Fields(List<Form> items) implements Form {}

  /** A function of one scalar, as a value. */
  record Lambda(ScalarType parameter, ScalarType result) implements Form {}

  /**
   * A declared function. Its last parameter may have a default. Long loops call only light ones.
   */
  record Declared(List<Named> parameters, boolean hasDefault, Form result, boolean light)
      implements Form {}

  /**
   * Any of the choices. A second variable holds the index of the choice, or -1 while the first is
   * unset.
   */
  record Mixed(List<Form> choices) implements Form {}

  /** The forms of which nothing more is known. */
  enum Loose implements Form {
    NONE,
    STRING,
    /** Of any type but {@code bool}. */
    NUMBER,
    /** Of numbers, in any shape. */
    ARRAY
  }
}
