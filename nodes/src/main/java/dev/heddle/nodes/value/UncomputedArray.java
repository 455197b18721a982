package dev.heddle.nodes.value;

import dev.heddle.language.array.Storage;
import dev.heddle.language.scalar.ScalarType;

/** An array whose elements have not been computed yet. Errors name it as they do any array. */
public interface UncomputedArray {
  ScalarType type();

  /** Those of its operands; the same ones each time. */
  Storage[] storages();

  /** As {@link ValueKinds#of} names it. */
  default String describe() {
    return ValueKinds.array(type());
  }
}
