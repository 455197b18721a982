package dev.heddle.nodes.library.derivative;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.ListValue;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.Sequences;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Walks the tuples, records and lists of a value. All else is a leaf. */
public final class Leaves {
  private Leaves() {}

  /** Whether it is a real float, or an array of them. */
  public static boolean isFloat(Object leaf) {
    ScalarType type =
        leaf instanceof ArrayValue array
            ? array.data().type()
            : Scalars.typeOf(ActiveScalar.plain(leaf));
    return type != null && type.isFloat();
  }

  static boolean hasDerivative(Object leaf) {
    return isFloat(leaf) || leaf instanceof ComplexValue;
  }

  public static Object map(Object value, UnaryOperator<Object> leaf) {
    return switch (value) {
      case TupleValue tuple ->
          new TupleValue(Stream.of(tuple.elements()).map(part -> map(part, leaf)).toArray());
      case ListValue list ->
          new ListValue(List.of(((TupleValue) map(list.frozen(), leaf)).elements()));
      case RecordValue record -> {
        Object[] fields =
            Stream.of(record.values())
                .map(field -> record.isTable() ? leaf.apply(field) : map(field, leaf))
                .toArray();
        // A table has no column of none.
        yield new RecordValue(
            record.names(), fields, record.isTable() && Stream.of(fields).allMatch(Sequences::is));
      }
      default -> leaf.apply(value);
    };
  }

  public static List<Object> of(Object value) {
    List<Object> leaves = new ArrayList<>();
    map(
        value,
        leaf -> {
          leaves.add(leaf);
          return None.VALUE;
        });
    return leaves;
  }

  /** The value with others for its floats, and none for the rest. */
  public static Object with(Object value, List<Object> floats) {
    Iterator<Object> next = floats.iterator();
    return map(value, leaf -> isFloat(leaf) ? next.next() : None.VALUE);
  }

  /**
   * Pairs each real part of a leaf that has a derivative with what {@code given} has in its place,
   * unless that is none.
   *
   * @param what names the given value in errors
   */
  static void match(Object value, Object given, String what, BiConsumer<Object, Object> action) {
    pair(
        value,
        given,
        what,
        (leaf, part) -> {
          if (leaf instanceof ComplexValue complex) {
            match(complex.real(), part, what, action);
            match(
                complex.imag(),
                part instanceof ComplexValue other ? other.imag() : None.VALUE,
                what,
                action);
          } else if (isFloat(leaf)) {
            action.accept(
                leaf,
                fitting(leaf, part instanceof ComplexValue other ? other.real() : part, what));
          }
        });
  }

  /** The same for every leaf, as a whole. */
  static void pair(Object value, Object given, String what, BiConsumer<Object, Object> action) {
    if (given == None.VALUE) {
      return;
    }
    switch (value) {
      case ListValue list -> pair(list.frozen(), given, what, action);
      case TupleValue tuple -> {
        Object items = given instanceof ListValue list ? list.frozen() : given;
        if (!(items instanceof TupleValue other)
            || other.elements().length != tuple.elements().length) {
          throw misfit(what, value, given);
        }
        IntStream.range(0, other.elements().length)
            .forEach(i -> pair(tuple.elements()[i], other.elements()[i], what, action));
      }
      case RecordValue record -> {
        if (!(given instanceof RecordValue other)
            || !Set.copyOf(other.names()).equals(Set.copyOf(record.names()))) {
          throw misfit(what, value, given);
        }
        record.names().forEach(name -> pair(record.field(name), other.field(name), what, action));
      }
      default -> action.accept(value, given);
    }
  }

  private static Object fitting(Object leaf, Object given, String what) {
    ScalarType type =
        given instanceof ArrayValue array
            ? array.data().type()
            : Scalars.typeOf(ActiveScalar.plain(given));
    if (type == null || type == ScalarType.BOOL || !Arrays.equals(shapeOf(leaf), shapeOf(given))) {
      throw misfit(what, leaf, given);
    }
    return given;
  }

  private static long[] shapeOf(Object leaf) {
    return leaf instanceof ArrayValue array ? array.data().shape() : new long[0];
  }

  private static HeddleError misfit(String what, Object wanted, Object given) {
    return mismatch(what, structure(wanted), structure(given));
  }

  public static HeddleError mismatch(String what, String wanted, String given) {
    return HeddleError.type(what + " must have " + wanted + " here, not " + given);
  }

  private static String structure(Object value) {
    return switch (value) {
      case TupleValue tuple -> ValueKinds.tuple(tuple.elements().length);
      case RecordValue record -> "a record with " + String.join(", ", record.names());
      case ArrayValue array ->
          ValueKinds.of(value) + " of shape " + Wording.tuple(array.data().shape());
      default -> ValueKinds.of(value);
    };
  }
}
