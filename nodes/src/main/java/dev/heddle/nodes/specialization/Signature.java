package dev.heddle.nodes.specialization;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a kernel is specialized for, apart from the globals that it turns out to read. */
public final class Signature {
  final ValueSignature closure;
  final List<ValueSignature> arguments;
  final List<ValueSignature.Element> maps;
  final List<Integer> group;

  Signature(
      ValueSignature closure,
      List<ValueSignature> arguments,
      List<ValueSignature.Element> maps,
      List<Integer> group) {
    this.maps = maps;
    this.closure = closure;
    this.arguments = arguments;
    this.group = group;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Signature that
        && closure.equals(that.closure)
        && arguments.equals(that.arguments)
        && maps.equals(that.maps)
        && group.equals(that.group);
  }

  @Override
  public int hashCode() {
    return arguments.hashCode();
  }
}
