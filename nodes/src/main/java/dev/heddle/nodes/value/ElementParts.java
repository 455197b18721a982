package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.language.array.NdArray;
import dev.heddle.nodes.value.ElementArgument.Route;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A complex array or a table as an element kernel is given it. Each real array in it is an {@link
 * ElementArgument} with the same route.
 */
@ExportLibrary(InteropLibrary.class)
public record ElementParts(Object source, Route route, @Nullable NdArray map)
    implements HeddleValue {
  public static boolean canBeSource(Object value) {
    return ComplexValue.isArray(value) || (value instanceof RecordValue record && record.isTable());
  }

  /** What an element sees, if {@code part} gives what it sees of each real array in turn. */
  @TruffleBoundary
  public Object seen(Function<ElementArgument, ArrayValue> part) {
    return seen(source, part);
  }

  private Object seen(Object value, Function<ElementArgument, ArrayValue> part) {
    return switch (value) {
      case ArrayValue array -> part.apply(new ElementArgument(array.data(), route, map));
      case ComplexValue complex -> complex.map(each -> seen(each, part));
      case RecordValue table ->
          new RecordValue(
              table.names(),
              Arrays.stream(table.values()).map(column -> seen(column, part)).toArray(),
              route == Route.WHOLE || (map != null && map.rank() == 2));
      // A kernel cannot read a column of strings, so only its length counts.
      case TupleValue _ when map != null && map.rank() == 2 ->
          new TupleValue(Collections.nCopies((int) map.length(1), None.VALUE).toArray());
      default -> value;
    };
  }

  /** Has the types and shapes that an element sees, and no contents. */
  @TruffleBoundary
  public Object outline() {
    return seen(ElementParts::outline);
  }

  private static ArrayValue outline(ElementArgument part) {
    long[] shape = part.shape();
    return new ArrayValue(
        NdArray.zeros(part.array().type(), 1).view(0, shape, new long[shape.length]));
  }

  /** In the order of {@link #seen}. */
  @TruffleBoundary
  public List<ElementArgument> arrays() {
    List<ElementArgument> arrays = new ArrayList<>();
    seen(part -> {
      arrays.add(part);
      return new ArrayValue(part.array());
    });
    return arrays;
  }

  @ExportMessage
  Object toDisplayString(boolean allowSideEffects) {
    return CurrentHost.display(this);
  }
}
