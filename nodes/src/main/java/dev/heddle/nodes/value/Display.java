package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.array.ArrayText;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.FormatSpec;
import dev.heddle.language.scalar.NumberText;
import dev.heddle.language.scalar.ScalarType;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How values print. */
public final class Display {
  private Display() {}

  /** As {@code print} and {@code str} show it. */
  @TruffleBoundary
  public static String text(Object value) {
    return value instanceof String text
        ? text
        : value instanceof Figure figure ? figure.text() : nested(value);
  }

  /** What {@code print} writes for its arguments. */
  public static String line(List<Object> values) {
    return values.stream().map(Display::text).collect(Collectors.joining(" ", "", "\n"));
  }

  /** As a hole of an f-string shows it, with a format such as {@code .3f} or an empty one. */
  @TruffleBoundary
  public static String text(Object value, String format) {
    if (format.isEmpty()) {
      return text(value);
    }
    if (value instanceof ActiveScalar
        || (value instanceof ComplexValue complex
            && Stream.of(complex.parts()).anyMatch(ActiveScalar.class::isInstance))) {
      return text(ActiveScalar.replaceAll(value, ActiveScalar::value), format);
    }
    FormatSpec spec = spec(format);
    if (value instanceof ComplexValue complex
        && Scalars.typeOf(complex.real()) != null
        && spec.takes(complex.type().part())) {
      ScalarType part = complex.type().part();
      return spec.apply(
          part, Scalars.bits(complex.real(), part), Scalars.bits(complex.imag(), part));
    }
    ScalarType type = Scalars.typeOf(value);
    if (!spec.takes(type)) {
      throw unformattable(format, ValueKinds.of(value));
    }
    return type == null || type == ScalarType.BOOL
        ? spec.apply(text(value))
        : spec.apply(type, Scalars.bits(value, type));
  }

  /** The type is null for what is not a scalar. */
  public static boolean suits(String format, @Nullable ScalarType type) {
    return format.isEmpty() || spec(format).takes(type);
  }

  private static FormatSpec spec(String format) {
    return Objects.requireNonNull(FormatSpec.parse(format));
  }

  public static HeddleError unformattable(String format, String found) {
    return ValueKinds.expected(
        "a value with the format `" + format + "`", spec(format).subject(), found);
  }

  /** Text that stands for an array inside a value that is about to be printed. */
  public record Verbatim(String text) {}

  /** As it shows inside a tuple, where a string has quotes. */
  public static String nested(Object value) {
    StringBuilder out = new StringBuilder();
    append(out, value);
    return out.toString();
  }

  /** One builder for all levels, so that the time is in step with the text. */
  private static void append(StringBuilder out, Object value) {
    // Tuples that share their parts take no time to make, and may take years to walk.
    TruffleSafepoint.poll(null);
    if (value instanceof TupleValue tuple) {
      Object[] elements = tuple.elements();
      out.append('(');
      for (int i = 0; i < elements.length; i++) {
        append(out.append(i == 0 ? "" : ", "), elements[i]);
      }
      out.append(elements.length == 1 ? ",)" : ")");
    } else if (value instanceof RecordValue record) {
      List<String> names = record.names();
      Object[] values = record.values();
      out.append(record.isTable() ? "table({" : "{");
      for (int i = 0; i < values.length; i++) {
        append(out.append(i == 0 ? "" : ", ").append(names.get(i)).append(": "), values[i]);
      }
      out.append(record.isTable() ? "})" : "}");
    } else if (value instanceof ListValue list) {
      out.append("list(");
      for (int i = 0; i < list.size(); i++) {
        append(out.append(i == 0 ? "" : ", "), list.get(i));
      }
      out.append(')');
    } else {
      out.append(leaf(value));
    }
  }

  private static String leaf(Object value) {
    ScalarType type = Scalars.typeOf(value);
    if (type != null) {
      return NumberText.format(type, Scalars.bits(value, type));
    }
    return switch (value) {
      case String text ->
          '"'
              + text.replace("\\", "\\\\")
                  .replace("\"", "\\\"")
                  .replace("\n", "\\n")
                  .replace("\t", "\\t")
              + '"';
      case ActiveScalar active -> leaf(active.value());
      case Figure _ -> "<figure>";
      case Verbatim verbatim -> verbatim.text();
      case None _ -> "none";
      case ComplexType complex -> complex.toString();
      case ComplexValue complex -> ComplexText.of(leaf(complex.real()), leaf(complex.imag()));
      case TypeValue scalar -> scalar.type().toString();
      case ArrayValue array -> ArrayText.format(array.data());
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
      case ElementParts parts -> "<" + parts.route() + " of " + ValueKinds.of(parts.source()) + ">";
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
