package dev.heddle.tck.ordinary;

import dev.heddle.tck.generated.Code;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A variable, or a part of one such as {@code t[0]}. */
record Named(String name, Form form, boolean assignable) {
  Code code() {
    return Code.of(name);
  }

  /** The variable that says which choice of a {@link Form.Mixed} this one holds. */
  String tag() {
    return name + "_is";
  }

  Named fixed() {
    return new Named(name, form, false);
  }

  /** The items of a tuple or record, at any depth; of anything else, itself. */
  Stream<Named> leaves() {
    return switch (form) {
      case Form.Tuple(List<Form> items) -> leaves(items, "%s[%d]");
      case Form.Fields(List<Form> items) -> leaves(items, "%s.x%d");
      default -> Stream.of(this);
    };
  }

  private Stream<Named> leaves(List<Form> items, String format) {
    return IntStream.range(0, items.size())
        .mapToObj(i -> new Named(format.formatted(name, i), items.get(i), false))
        .flatMap(Named::leaves);
  }
}
