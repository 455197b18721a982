package dev.heddle.spark;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.List;
import org.apache.commons.lang3.SerializationUtils;

/**
 * A Heddle value outside any context, with its exact types and bits. {@code batches.hed} tells the
 * forms apart by their first components.
 */
sealed interface Packed extends Serializable {
  /** A scalar has no axes. The bytes are little-endian, in row-major order. */
  record Elements(String dtype, long[] shape, byte[] bytes) implements Packed {}

  record Text(String text) implements Packed {}

  /** A record, a table or a complex value; or with no names a tuple, a list or none. */
  record Parts(String kind, List<String> names, List<Packed> parts) implements Packed {}

  static Packed of(byte[] bytes) {
    // The stream finds classes by its caller's loader, and a library of Spark's would not see this
    // jar.
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
      return (Packed) in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(
          "the driver and the executors have different jars of Heddle", e);
    }
  }

  default byte[] toBytes() {
    return SerializationUtils.serialize(this);
  }
}
