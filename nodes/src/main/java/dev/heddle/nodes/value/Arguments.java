package dev.heddle.nodes.value;

import dev.heddle.language.diagnostic.HeddleError;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A call's arguments by parameter; null where the default applies. */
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
    return new Arguments<>(
        parameters,
        values.stream()
            .<@Nullable T>map(value -> value == null ? null : change.apply(value))
            .toList());
  }

  /** The arguments that were given. */
  public List<T> given() {
    return IntStream.range(0, values.size())
        .filter(this::has)
        .mapToObj(index -> get(index))
        .toList();
  }

  /** The error for an argument of the wrong kind. */
  public HeddleError misfit(int index, String wanted, String found) {
    return ValueKinds.expected(
        "`" + parameters.names().get(index) + "` of `" + parameters.function() + "`",
        wanted,
        found);
  }
}
