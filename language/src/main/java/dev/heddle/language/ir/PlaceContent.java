package dev.heddle.language.ir;

import dev.heddle.language.scalar.ScalarType;
import java.util.List;

/** What a {@link Place} is given. The operands that go with it are in the statement. */
public sealed interface PlaceContent {
  /** No value yet. */
  record Nothing() implements PlaceContent {}

  /** One operand. */
  record Scalar(ScalarType type) implements PlaceContent {}

  /** A static value as it prints; its {@code kind} is a word such as "string" or "none". */
  record Text(String kind, String text) implements PlaceContent {}

  /** A tuple, a record, a range or a function. Each part is given its content separately. */
  record Parts(Kind kind, String name, List<String> fields) implements PlaceContent {
    /** Only a function has a name, and a complex number, which is a record with its type's. */
    public enum Kind {
      TUPLE,
      RECORD,
      RANGE,
      FN
    }
  }

  /** The operands are the id of one of the buffers, the offset, the lengths and the strides. */
  record Array(List<Buffer> buffers, int rank) implements PlaceContent {
    public ScalarType type() {
      return buffers.getFirst().type();
    }
  }
}
