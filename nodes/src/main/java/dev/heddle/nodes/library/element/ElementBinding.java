package dev.heddle.nodes.library.element;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ElementArgument;
import org.jspecify.annotations.Nullable;

/**
 * One real array of an element kernel, at one launch: a parameter, or a part of one.
 *
 * @param number its place among the bindings of the launch
 * @param position among the kernel's parameters
 * @param access as declared; null if it is left out
 * @param map its place among the launch's distinct maps; -1 without one
 */
public record ElementBinding(
    int number,
    int position,
    String name,
    @Nullable Access access,
    ElementArgument argument,
    int map) {
  public NdArray array() {
    return argument.array();
  }

  public ElementArgument.Route route() {
    return argument.route();
  }

  /** Whether the order of its updates shows in the result, as it does only in a float sum. */
  public boolean isOrdered() {
    return isOrdered(access, array().type());
  }

  public static boolean isOrdered(@Nullable Access access, ScalarType type) {
    return access == Access.INC && type.isFloat();
  }

  /** Whether an element collects its updates, and applies them when it ends. */
  public boolean collects() {
    return access != null && access.accumulates() && route() == ElementArgument.Route.VIA;
  }
}
