package dev.heddle.nodes.library.array;

import dev.heddle.language.array.HostMemory;
import dev.heddle.language.array.HostStorage;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.interop.Foreign;
import dev.heddle.nodes.library.complex.ComplexMath;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.ListValue;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The builtin {@code asarray}. */
public final class AsArray {
  private AsArray() {}

  /** A null type or shape is the value's own. */
  public static Object of(
      Fusion fusion,
      Foreign foreign,
      Object value,
      @Nullable ScalarType type,
      long @Nullable [] shape) {
    if (value instanceof ArrayValue given
        && type != null
        && type != given.data().type()
        && given.data().storage() instanceof HostStorage) {
      fusion.traced().refuseIfActive(given, "`asarray` with another type");
    }
    Object array =
        value instanceof ArrayValue given
            ? new ArrayValue(retyped(given.data(), type))
            : ComplexValue.isArray(value) ? value : viewOrCopy(fusion, foreign, value, type);
    return shaped(
        type == null || (array instanceof ArrayValue real && real.data().type() == type)
            ? array
            : fusion.force(Operators.convert(array, type)),
        shape);
  }

  /** Java's floats are viewed two at a time, and anything else is converted. */
  public static Object complex(
      Fusion fusion, Foreign foreign, Object value, ComplexType type, long @Nullable [] shape) {
    if (ComplexValue.isArray(value) || isSequence(value)) {
      Object array = of(fusion, foreign, value, null, null);
      return shaped(
          array instanceof ComplexValue same && same.type() == type
              ? array
              : fusion.force(new ComplexMath<>(new ConcreteReals(fusion)).convert(array, type)),
          shape);
    }
    if (value instanceof ArrayValue own && !(own.data().storage() instanceof HostStorage)) {
      throw HeddleError.type("`asarray` can view only Java's numbers as complex")
          .withHint("convert with `" + type + "(a)`, or `complex(re, im)`");
    }
    return ComplexArrays.view(
        ((ArrayValue) of(fusion, foreign, value, type.part(), null)).data(), shape);
  }

  private static Object shaped(Object value, long @Nullable [] shape) {
    if (shape == null) {
      return value;
    }
    if (value instanceof ComplexValue complex) {
      return complex.map(part -> shaped(part, shape));
    }
    NdArray array = ((ArrayValue) value).data();
    NdArray view = array.reshaped(Shapes.reshaped(array.shape(), shape));
    if (view == null) {
      throw HeddleError.value("no view of this array has the shape " + Wording.tuple(shape))
          .withHint("`reshape` copies where it must");
    }
    return new ArrayValue(view);
  }

  /** Whoever views bytes as numbers, numbers as bytes, or 16-bit integers as halves, means it. */
  public static boolean looksLikeConversion(ScalarType from, ScalarType to) {
    return from != to
        && from.bytes() > 1
        && to.bytes() > 1
        && !(to.isHalf() && from.isInteger() && from.bytes() == 2);
  }

  private static NdArray retyped(NdArray array, @Nullable ScalarType type) {
    if (type == null || type == array.type()) {
      return array;
    }
    if (!(array.storage() instanceof HostStorage host)
        || !array.isContiguous()
        || array.type() == ScalarType.BOOL) {
      throw HeddleError.type(
              "`asarray` can view only Java's numbers, in one piece, as another type")
          .withHint("convert with `" + type + "(a)`, or use `bitcast`");
    }
    NdArray flat =
        HostMemory.view(
            host, array.firstByte(), array.endByte() - array.firstByte(), viewable(type));
    return flat.size() == array.size()
        ? Objects.requireNonNull(flat.reshaped(array.shape()))
        : flat;
  }

  /** Compiled code takes a bool's byte to be 0 or 1. */
  private static ScalarType viewable(ScalarType type) {
    if (type == ScalarType.BOOL) {
      throw HeddleError.type("Java's numbers and bytes cannot be viewed as bool")
          .withHint("view them as `u8`, and compare that with 0");
    }
    return type;
  }

  private static Object viewOrCopy(
      Fusion fusion, Foreign foreign, Object value, @Nullable ScalarType type) {
    Object host = foreign.memory().hostObject(value);
    NdArray view =
        host == null || Foreign.hasItems(value)
            ? null
            : foreign
                .memory()
                .untyped(host, viewable(Objects.requireNonNullElse(type, ScalarType.U8)));
    if (view != null) {
      return new ArrayValue(view);
    }
    if (!isSequence(value)) {
      throw ValueKinds.expected(
          "`x` of `asarray`",
          "an array, a buffer, a memory segment or a list",
          ValueKinds.of(value));
    }
    return copied(fusion, foreign, value, 1);
  }

  private static boolean isSequence(Object value) {
    return value instanceof TupleValue || value instanceof ListValue || Foreign.hasItems(value);
  }

  /** The items follow the rules of an array literal. */
  private static Object copied(Fusion fusion, Foreign foreign, Object sequence, int depth) {
    Shapes.checkRank(depth);
    Object[] items = Containers.items(foreign, sequence);
    Arrays.setAll(
        items, i -> isSequence(items[i]) ? copied(fusion, foreign, items[i], depth + 1) : items[i]);
    return ComplexArrays.literal(fusion, new long[] {items.length}, items);
  }
}
