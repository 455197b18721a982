package dev.heddle.language.ir;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A local, or a part of one that is reached by following {@code path}. */
public record Place(Local local, List<Step> path) {
  /** Part number {@code index}, while the place so far holds {@code whole}. */
  public record Step(PlaceContent.Parts whole, int index) {}

  public Place(Local local) {
    this(local, List.of());
  }

  public Place part(PlaceContent.Parts whole, int index) {
    return new Place(
        local, Stream.concat(path.stream(), Stream.of(new Step(whole, index))).toList());
  }

  @Override
  public String toString() {
    return local.name()
        + "$"
        + local.slot()
        + path.stream().map(step -> "." + step.index).collect(Collectors.joining());
  }
}
