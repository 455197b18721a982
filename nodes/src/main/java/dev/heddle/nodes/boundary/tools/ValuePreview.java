package dev.heddle.nodes.boundary.tools;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.Display;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.ListValue;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.Sequences;
import dev.heddle.nodes.value.TupleValue;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.function.LongFunction;

/** One short line for a value of any size: the start of what {@code print} would show. */
final class ValuePreview {
  private static final int MAX_VALUES = 8;

  private int left = MAX_VALUES;

  private ValuePreview() {}

  static String of(Object value) {
    return switch (value) {
      case ArrayValue array when array.data().storage().isFreed() -> type(array) + " (freed)";
      case ArrayValue array -> type(array) + " " + items(array, 0, array.data().length(0));
      case ComplexValue array when array.rank() > 0 ->
          new ValuePreview().part(array) + " " + items(array, 0, Sequences.count(array));
      case Closure closure -> closure.code().name() + parameters(closure);
      case KernelValue kernel ->
          kernel.code().name()
              + (kernel.code().isElementKernel()
                  ? ""
                  : kernel.body().code().parameters().names().subList(0, kernel.code().rank()))
              + parameters(kernel.binder());
      default -> new ValuePreview().part(value);
    };
  }

  /** Some of an array's rows, or of a tuple's elements. */
  static String items(Object sequence, long from, long to) {
    return new ValuePreview().sequence(sequence, from, to);
  }

  static Object item(Object sequence, long index) {
    return Sequences.item(
        sequence, sequence instanceof ListValue list ? position(list, index) : index);
  }

  /** A list may have shrunk since a tool saw its length. */
  static int position(ListValue list, long index) {
    if (index >= list.size()) {
      throw HeddleError.value("the list no longer has an item " + index);
    }
    return (int) index;
  }

  static String type(ArrayValue array) {
    return array.data().type() + Arrays.toString(array.data().shape());
  }

  private static String parameters(Closure closure) {
    return "(" + String.join(", ", closure.code().parameters().names()) + ")";
  }

  private String sequence(Object sequence, long from, long to) {
    if (sequence instanceof ListValue) {
      return list(
          "list(",
          from,
          Math.min(to, Sequences.count(sequence)),
          i -> part(item(sequence, i)),
          ")");
    }
    if (sequence instanceof TupleValue) {
      return list("(", from, to, i -> part(item(sequence, i)), to - from == 1 ? ",)" : ")");
    }
    return list("[", from, to, i -> row(item(sequence, i)), "]");
  }

  private String row(Object item) {
    return (item instanceof ComplexValue complex ? complex.real() : item) instanceof ArrayValue row
            && row.data().size() > 0
        ? sequence(item, 0, row.data().length(0))
        : part(item);
  }

  /** Tuples and records count as values too, which ends a deep nest of them. */
  private String part(Object value) {
    left--;
    return switch (value) {
      case ArrayValue array -> type(array);
      case TupleValue tuple -> sequence(tuple, 0, tuple.elements().length);
      case ComplexValue complex when complex.real() instanceof ArrayValue real ->
          complex.type() + Arrays.toString(real.data().shape());
      case ComplexValue complex -> Display.nested(Scalars.withDefaultType(complex));
      case ListValue list -> sequence(list, 0, list.size());
      case RecordValue record ->
          list(
              record.isTable() ? "table({" : "{",
              0,
              record.values().length,
              i -> record.names().get((int) i) + ": " + part(record.values()[(int) i]),
              record.isTable() ? "})" : "}");
      default -> Display.nested(value);
    };
  }

  private String list(String open, long from, long to, LongFunction<String> item, String close) {
    StringJoiner text = new StringJoiner(", ", open, close);
    long next = from;
    while (next < to && left > 0) {
      text.add(item.apply(next++));
    }
    return (next < to ? text.add("...") : text).toString();
  }
}
