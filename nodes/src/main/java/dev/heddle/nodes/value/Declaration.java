package dev.heddle.nodes.value;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What calls, {@code :help} and the reference page know of a builtin.
 *
 * @param signature as {@link Parameters#parse} takes it; null for a constant
 */
public record Declaration(Topic topic, String name, @Nullable String signature, String doc) {
  public Parameters parameters() {
    return Parameters.parse(name, Objects.requireNonNull(signature));
  }

  /** For instance {@code zeros(shape, dtype=f64)}. */
  public String usage() {
    return signature == null ? name : name + "(" + signature + ")";
  }
}
