package dev.heddle.nodes.boundary.tools;

import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.Display;
import dev.heddle.nodes.value.Figure;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.Scalars;
import java.util.Arrays;
import java.util.regex.Pattern;

/** How the REPL shows a value: as {@code print} does, after its type and shape. */
final class ReplPrinter {
  private static final Pattern ELEMENT = Pattern.compile("[^\\[\\], ]+");

  private ReplPrinter() {}

  /** Empty for {@code none}. */
  static String of(Object value) {
    ScalarType type = Scalars.typeOf(value);
    return switch (value) {
      case None _ -> "";
      case Figure figure -> figure.text();
      case ArrayValue array when array.data().rank() > 1 && array.data().size() > 0 ->
          ValuePreview.type(array) + "\n" + inRows(Display.nested(array), array.data().rank());
      case ArrayValue array -> ValuePreview.type(array) + " " + Display.nested(array);
      case ComplexValue complex ->
          complex.type()
              + (complex.real() instanceof ArrayValue part
                  ? Arrays.toString(part.data().shape())
                  : "")
              + " "
              + Display.nested(Scalars.withDefaultType(value));
      case KernelValue _ -> "kernel " + ValuePreview.of(value);
      case Closure _ -> "fn " + ValuePreview.of(value);
      default -> (type == null ? "" : type + " ") + Display.nested(value);
    };
  }

  /** Lines up the columns, and starts each row under the one before. */
  private static String inRows(String text, int rank) {
    int width =
        ELEMENT.matcher(text).results().mapToInt(each -> each.group().length()).max().orElse(0);
    StringBuilder out = new StringBuilder();
    int depth = 0;
    for (String piece : text.split(", ", -1)) {
      if (depth > 0) {
        out.append(depth == rank ? ", " : ",\n" + " ".repeat(depth));
      }
      out.append(
          ELEMENT
              .matcher(piece)
              .replaceFirst(each ->
                  piece.equals("...")
                      ? piece
                      : " ".repeat(width - each.group().length()) + each.group()));
      depth += piece.chars().map(c -> c == '[' ? 1 : c == ']' ? -1 : 0).sum();
    }
    return out.toString();
  }
}
