package dev.heddle.nodes.value;

import dev.heddle.language.diagnostic.HeddleError;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A call's arguments by parameter; null where the default applies. It has loops, since a stream
 * takes a cold JVM longer than most calls.
 */
public record Arguments<T>(Parameters parameters, List<@Nullable T> values) {
  public T get(int index) {
    return Objects.requireNonNull(values.get(index));
  }

  public T get(int index, T otherwise) {
    return Objects.requireNonNullElse(values.get(index), otherwise);
  }

  public boolean has(int index) {
    return values.get(index) != null;
  }

  public Arguments<T> map(UnaryOperator<T> change) {
    List<@Nullable T> changed = new ArrayList<>(values.size());
    for (int index = 0; index < values.size(); index++) {
      changed.add(has(index) ? change.apply(get(index)) : null);
    }
    return new Arguments<>(parameters, changed);
  }

  /** The arguments that were given. */
  public List<T> given() {
    List<T> given = new ArrayList<>(values.size());
    for (int index = 0; index < values.size(); index++) {
      if (has(index)) {
        given.add(get(index));
      }
    }
    return given;
  }

  /** The error for an argument of the wrong kind. */
  public HeddleError misfit(int index, String wanted, String found) {
    return ValueKinds.expected(
        "`" + parameters.names().get(index) + "` of `" + parameters.function() + "`",
        wanted,
        found);
  }
}
