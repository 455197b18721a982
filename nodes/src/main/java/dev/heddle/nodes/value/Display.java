package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.array.ArrayText;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.NumberText;
import dev.heddle.language.scalar.ScalarType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How values print. */
public final class Display {
  private Display() {}

  /** As {@code print} and {@code str} show it. */
  @TruffleBoundary
  public static String text(Object value) {
    return value instanceof String text ? text : nested(value);
  }

  /** As a hole of an f-string shows it, with a format such as {@code .3f} or an empty one. */
  @TruffleBoundary
  public static String text(Object value, String format) {
    if (format.isEmpty()) {
      return text(value);
    }
    ScalarType type = Scalars.typeOf(value);
    if (type == null || type == ScalarType.BOOL) {
      throw unformattable(format, ValueKinds.of(value));
    }
    int places = Integer.parseInt(format.substring(1, format.length() - 1));
    return NumberText.format(type, Scalars.bits(value, type), places, format.endsWith("e"));
  }

  public static HeddleError unformattable(String format, String found) {
    return ValueKinds.expected("a value with the format `" + format + "`", "a number", found);
  }

  /** Text that stands for an array inside a value that is about to be printed. */
  public record Verbatim(String text) {}

  /** As it shows inside a tuple, where a string has quotes. */
  public static String nested(Object value) {
    ScalarType type = Scalars.typeOf(value);
    if (type != null) {
      return NumberText.format(type, Scalars.bits(value, type));
    }
    // Tuples that share their parts take no time to make, and may take years to walk.
    TruffleSafepoint.poll(null);
    return switch (value) {
      case String text ->
          '"'
              + text.replace("\\", "\\\\")
                  .replace("\"", "\\\"")
                  .replace("\n", "\\n")
                  .replace("\t", "\\t")
              + '"';
      case Verbatim verbatim -> verbatim.text();
      case None _ -> "none";
      case TypeValue scalar -> scalar.type().toString();
      case ArrayValue array -> ArrayText.format(array.data());
      case TupleValue(Object[] elements) ->
          Arrays.stream(elements)
              .map(Display::nested)
              .collect(Collectors.joining(", ", "(", elements.length == 1 ? ",)" : ")"));
      case RecordValue(List<String> names, Object[] values) ->
          IntStream.range(0, values.length)
              .mapToObj(i -> names.get(i) + ": " + nested(values[i]))
              .collect(Collectors.joining(", ", "{", "}"));
      case RangeValue(long start, long count, long step) ->
          "range(" + start + ", " + (start + count * step) + (step == 1 ? "" : ", " + step) + ")";
      case KernelValue kernel -> "<kernel " + kernel.code().name() + ">";
      case ElementArgument argument ->
          "<"
              + argument.route()
              + " "
              + argument.array().type()
              + Arrays.toString(argument.shape())
              + ">";
      case Closure closure -> function(closure.code().name());
      case Builtin builtin -> function(builtin.toString());
      case ScalarFunction scalar -> function(scalar.op().spelling());
      case ReductionFunction reduction -> function(reduction.reduction().toString());
      case AtomicFunction atomic -> function(atomic.op().spelling());
      case HeddleException failure -> failure.error().sentence();
      default -> "<foreign object>";
    };
  }

  private static String function(String name) {
    return "<fn " + name + ">";
  }
}
