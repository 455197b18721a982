package dev.heddle.nodes.specialization;

import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ElementArgument;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a compiled version assumes of one value; the rest of it is passed at each launch.
 *
 * <p>Each launch compares forms. A record's own methods go through method handles, which are slow
 * until the JVM has compiled them, so the common forms have plain ones.
 */
sealed interface ValueSignature {
  /** The arrays of an element kernel in it, in the order of the launch's bindings. */
  default Stream<Element> elements() {
    return switch (this) {
      case Element element -> Stream.of(element);
      case Parts compound -> compound.parts().stream().flatMap(ValueSignature::elements);
      default -> Stream.empty();
    };
  }

  /** Exactly this value, which is static. */
  record Fixed(Object value) implements ValueSignature {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Fixed that && Objects.equals(value, that.value);
    }

    @Override
    public int hashCode() {
      return value.hashCode();
    }
  }

  record Scalar(ScalarType type) implements ValueSignature {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Scalar that && type == that.type;
    }

    @Override
    public int hashCode() {
      return type.ordinal();
    }
  }

  /** A length is -1 unless it is static. */
  record Array(ScalarType type, List<Long> lengths, boolean unitStride) implements ValueSignature {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Array that
          && type == that.type
          && unitStride == that.unitStride
          && lengths.equals(that.lengths);
    }

    @Override
    public int hashCode() {
      return 31 * lengths.hashCode() + type.ordinal();
    }
  }

  /**
   * An array of an element kernel, or a map. The lengths of its rows are static.
   *
   * @param isDense whether the strides of its rows are those of a new array
   * @param map which of the launch's maps it goes through; -1 for none
   * @param isOrdered as {@code ElementBinding.isOrdered}
   * @param heldValues the size of a whole array that floats are added to, if it is small; else 0
   */
  record Element(
      ElementArgument.Route route,
      Array array,
      boolean isDense,
      int map,
      boolean isOrdered,
      int heldValues)
      implements ValueSignature {
    /** Whether several elements may add floats to one place. */
    boolean isSharedSum() {
      return isOrdered && route != ElementArgument.Route.ROW;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Element that
          && route == that.route
          && array.equals(that.array)
          && isDense == that.isDense
          && map == that.map
          && isOrdered == that.isOrdered
          && heldValues == that.heldValues;
    }

    @Override
    public int hashCode() {
      return 31 * array.hashCode() + route.ordinal();
    }
  }

  /** {@code kind} is as in {@link PartialValue.Compound}. */
  record Parts(Object kind, List<ValueSignature> parts) implements ValueSignature {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Parts that && kind.equals(that.kind) && parts.equals(that.parts);
    }

    @Override
    public int hashCode() {
      return 31 * parts.hashCode() + kind.hashCode();
    }
  }

  /** A captured variable that had no value. */
  record Missing() implements ValueSignature {}
}
