package dev.heddle.nodes.library.array;

import dev.heddle.language.array.HostMemory;
import dev.heddle.language.array.HostStorage;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.interop.Foreign;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.value.ArrayValue;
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
  public static ArrayValue of(
      Fusion fusion,
      Foreign foreign,
      Object value,
      @Nullable ScalarType type,
      long @Nullable [] shape) {
    NdArray array =
        value instanceof ArrayValue given
            ? retyped(given.data(), type)
            : viewOrCopy(fusion, foreign, value, type);
    if (shape == null) {
      return new ArrayValue(array);
    }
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

  private static NdArray viewOrCopy(
      Fusion fusion, Foreign foreign, Object value, @Nullable ScalarType type) {
    Object host = foreign.memory().hostObject(value);
    NdArray view =
        host == null || Foreign.hasItems(value)
            ? null
            : foreign
                .memory()
                .untyped(host, viewable(Objects.requireNonNullElse(type, ScalarType.U8)));
    if (view != null) {
      return view;
    }
    if (!isSequence(value)) {
      throw ValueKinds.expected(
          "`x` of `asarray`",
          "an array, a buffer, a memory segment or a list",
          ValueKinds.of(value));
    }
    NdArray copy = copied(fusion, foreign, value, 1).data();
    return type == null || type == copy.type() ? copy : Elementwise.converted(fusion, copy, type);
  }

  private static boolean isSequence(Object value) {
    return value instanceof TupleValue || value instanceof ListValue || Foreign.hasItems(value);
  }

  /** The items follow the rules of an array literal. */
  private static ArrayValue copied(Fusion fusion, Foreign foreign, Object sequence, int depth) {
    Shapes.checkRank(depth);
    Object[] items = Containers.items(foreign, sequence);
    Arrays.setAll(
        items, i -> isSequence(items[i]) ? copied(fusion, foreign, items[i], depth + 1) : items[i]);
    return Constructors.literal(fusion, new long[] {items.length}, items);
  }
}
