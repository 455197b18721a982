package dev.heddle.nodes.value;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What calls, {@code :help} and the reference page know of a builtin.
 *
 * @param signature as {@link Parameters#parse} takes it, but with a {@link ParameterKind} after a
 *     name where one is checked; null for a constant
 */
public record Declaration(Topic topic, String name, @Nullable String signature, String doc) {
  public Parameters parameters() {
    return Parameters.parse(name, withoutKinds());
  }

  /** One for each name in the signature. */
  public List<ParameterKind> kinds() {
    List<ParameterKind> kinds = new ArrayList<>();
    for (String parameter : Objects.requireNonNull(signature).split(", ", -1)) {
      String[] parts = parameter.split(": |[=?.]", -1);
      kinds.add(
          parameter.contains(":")
              ? ParameterKind.valueOf(parts[1].toUpperCase(Locale.ROOT))
              : ParameterKind.ANY);
    }
    return kinds;
  }

  private String withoutKinds() {
    return Objects.requireNonNull(signature).contains(":")
        ? signature.replaceAll(": [a-z]+", "")
        : signature;
  }

  /** For instance {@code zeros(shape, dtype=f64)}. */
  public String usage() {
    return signature == null ? name : name + "(" + withoutKinds() + ")";
  }
}
