package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.Wording;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An array as an element kernel is given it: by rows, through a map, or whole. A program holds only
 * the last two, which {@code via} and {@code whole} make.
 */
@ExportLibrary(InteropLibrary.class)
public record ElementArgument(NdArray array, Route route, @Nullable NdArray map)
    implements HeddleValue {
  /** Which part of the array an element sees. */
  public enum Route {
    ROW,
    VIA,
    WHOLE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }

    /** As a program writes it. */
    public String spelling() {
      return this == ROW ? "an element's row" : "`" + this + "(...)`";
    }
  }

  /** What an element kernel makes of an argument. */
  public static Object of(Object value) {
    if (ElementParts.canBeSource(value)) {
      return new ElementParts(value, Route.ROW, null);
    }
    return value instanceof ArrayValue array
        ? new ElementArgument(array.data(), Route.ROW, null)
        : value;
  }

  public NdArray requireMap() {
    return Objects.requireNonNull(map);
  }

  /** Whether an element sees several rows as one array, and not a view of the array itself. */
  public boolean gathers() {
    return map != null && map.rank() == 2;
  }

  /** How many rows an element sees, unless it sees the whole array. */
  public long slots() {
    return gathers() ? requireMap().length(1) : 1;
  }

  /** The number of values in a row. */
  public long width() {
    return Shapes.size(NdArray.without(array.shape(), 0));
  }

  /** The shape that an element sees. */
  @TruffleBoundary
  public long[] shape() {
    long[] shape = array.shape();
    if (route == Route.WHOLE) {
      return shape;
    }
    shape[0] = slots();
    return gathers() || shape.length == 1 ? shape : NdArray.without(shape, 0);
  }

  /** Where {@link #shape} comes from, for an error. */
  @TruffleBoundary
  public String explanation() {
    String whole = "an array of shape " + Wording.tuple(array.shape());
    String seen = "each element sees the shape " + Wording.tuple(shape()) + ": ";
    return switch (route) {
      case ROW -> seen + "its row of " + whole + "; `whole(...)` passes all of an array";
      case VIA ->
          seen
              + Wording.count(slots(), "row")
              + " of "
              + whole
              + ", through a map of shape "
              + Wording.tuple(requireMap().shape());
      case WHOLE -> "each element sees all of " + whole;
    };
  }

  @ExportMessage
  Object toDisplayString(boolean allowSideEffects) {
    return CurrentHost.display(this);
  }
}
