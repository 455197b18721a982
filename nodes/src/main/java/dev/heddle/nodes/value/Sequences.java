package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.NdArray;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values that have items in order: ranges, tuples, lists, arrays and tables. */
public final class Sequences {
  private Sequences() {}

  public static boolean is(@Nullable Object value) {
    return value instanceof RangeValue
        || value instanceof TupleValue
        || value instanceof ArrayValue
        || value instanceof ListValue
        || isTable(value)
        || ComplexValue.isArray(value);
  }

  public static boolean isTable(@Nullable Object value) {
    return value instanceof RecordValue record && record.isTable();
  }

  @TruffleBoundary
  public static long count(Object sequence) {
    return switch (sequence) {
      case RangeValue range -> range.count() < 0 ? Long.MAX_VALUE : range.count();
      case TupleValue tuple -> tuple.elements().length;
      case ListValue list -> list.size();
      case ComplexValue complex -> count(complex.real());
      case RecordValue table -> count(table.values()[0]);
      default -> ((ArrayValue) sequence).data().length(0);
    };
  }

  @TruffleBoundary
  public static Object item(Object sequence, long number) {
    return switch (sequence) {
      case RangeValue range -> range.start() + number * range.step();
      case TupleValue tuple -> tuple.elements()[(int) number];
      case ListValue list -> list.get((int) number);
      case ComplexValue complex -> complex.map(part -> item(part, number));
      case RecordValue table ->
          new RecordValue(
              table.names(),
              Stream.of(table.values()).map(column -> item(column, number)).toArray());
      default -> {
        ArrayValue array = (ArrayValue) sequence;
        NdArray row = array.data().select(0, number);
        yield row.rank() == 0 ? ArrayValue.orElement(row) : array.with(row);
      }
    };
  }
}
