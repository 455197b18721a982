package dev.heddle.nodes.library.element;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ElementArgument;
import dev.heddle.nodes.value.ElementParts;
import dev.heddle.nodes.value.ValueKinds;
import org.jspecify.annotations.Nullable;

/**
 * {@code via} and {@code whole}. They copy nothing, so a launch sees the arrays as they are then.
 */
public final class ElementArguments {
  private ElementArguments() {}

  public static Object via(Arguments<Object> arguments) {
    NdArray map = array(arguments, 1);
    if (!map.type().isInteger()) {
      throw arguments
          .misfit(1, "an array of integers", ValueKinds.array(map.type()))
          .withHint(map.type().isFloat() ? "convert it, as in `i32(map)`" : null);
    }
    if (map.rank() > 2) {
      throw arguments.misfit(1, "of shape (n) or (n, k)", Wording.tuple(map.shape()));
    }
    return routed(arguments, ElementArgument.Route.VIA, map);
  }

  public static Object whole(Arguments<Object> arguments) {
    return routed(arguments, ElementArgument.Route.WHOLE, null);
  }

  private static Object routed(
      Arguments<Object> arguments, ElementArgument.Route route, @Nullable NdArray map) {
    return ElementParts.canBeSource(arguments.get(0))
        ? new ElementParts(arguments.get(0), route, map)
        : new ElementArgument(array(arguments, 0), route, map);
  }

  private static NdArray array(Arguments<Object> arguments, int index) {
    if (arguments.get(index) instanceof ArrayValue array) {
      return array.data();
    }
    throw arguments.misfit(index, "an array", ValueKinds.of(arguments.get(index)));
  }
}
