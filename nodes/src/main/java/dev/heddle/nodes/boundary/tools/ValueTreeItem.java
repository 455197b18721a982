package dev.heddle.nodes.boundary.tools;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.interop.InteropLibrary;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.array.Elementwise;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.HeddleValue;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.ListValue;
import dev.heddle.nodes.value.MetaType;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.TypeValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value with parts, or a run of its items, as a debugger shows it. */
public final class ValueTreeItem extends VariableTreeItem {
  /** More items than this are cut into runs, and those again. */
  private static final int MAX_ROWS = 100;

  private final Object value;
  private final boolean isWhole;
  private final Map<String, Supplier<Object>> rows = new LinkedHashMap<>();
  private final long from;
  private final long to;

  private ValueTreeItem(Inspection inspection, Object value, long from, long to, boolean isWhole) {
    super(inspection);
    inspection.context().state().references().pin(value);
    this.value = value;
    this.from = from;
    this.to = to;
    this.isWhole = isWhole;
  }

  /** What a tool is given for a value. */
  static Object show(Inspection inspection, Object value) {
    boolean hasParts =
        value instanceof ArrayValue
            || value instanceof TupleValue
            || value instanceof RecordValue
            || value instanceof ComplexValue
            || value instanceof ListValue
            || value instanceof Closure
            || value instanceof KernelValue;
    if (hasParts) {
      return whole(inspection, value);
    }
    return value instanceof Literal literal ? number(literal) : valid(ActiveScalar.plain(value));
  }

  /** The prelude also handles Java objects, such as formulas, which interop refuses. */
  @TruffleBoundary
  private static Object valid(Object value) {
    return InteropLibrary.isValidValue(value) ? value : value.toString();
  }

  @TruffleBoundary
  static ValueTreeItem whole(Inspection inspection, Object value) {
    boolean hasItems =
        value instanceof ArrayValue
            || ComplexValue.isArray(value)
            || value instanceof TupleValue
            || value instanceof ListValue;
    return new ValueTreeItem(
        inspection, value, 0, hasItems ? inspection.context().builtins().length(value) : 0, true);
  }

  /** A literal shows as the number it would be alone. */
  @TruffleBoundary
  private static Object number(Literal literal) {
    ScalarType type = literal.shownType();
    return Scalars.box(type, literal.bitsAs(type));
  }

  /** The program's value for one that a tool gives back. */
  @TruffleBoundary
  static Object unwrap(Object shown) {
    if (shown instanceof ValueTreeItem item && item.isWhole) {
      return item.value;
    }
    if (shown instanceof HeddleValue || shown instanceof String || Scalars.typeOf(shown) != null) {
      return shown;
    }
    throw new HeddleException(HeddleError.type("the debugger gave no Heddle value"), null);
  }

  private Map<String, Supplier<Object>> rows() {
    if (rows.isEmpty()) {
      addItems();
      if (isWhole) {
        addMembers();
      }
    }
    return rows;
  }

  private void addItems() {
    long run = 1;
    while (Math.ceilDiv(to - from, run) > MAX_ROWS) {
      run *= MAX_ROWS;
    }
    for (long next = from; next < to; next += run) {
      long start = next;
      long stop = Math.min(to, start + run);
      if (run == 1) {
        rows.put(Long.toString(start), () -> ValuePreview.item(value, start));
      } else {
        rows.put(
            "[" + start + ":" + stop + "]",
            () -> new ValueTreeItem(inspection, value, start, stop, false));
      }
    }
  }

  private void addMembers() {
    switch (value) {
      case ArrayValue array -> {
        rows.put("dtype", () -> new TypeValue(array.data().type()));
        rows.put("shape", () -> TupleValue.ofLongs(array.data().shape()));
      }
      case RecordValue record ->
          record
              .names()
              .forEach(name -> rows.put(name, () -> record.values()[record.names().indexOf(name)]));
      case ComplexValue complex -> {
        rows.put("real", complex::real);
        rows.put("imag", complex::imag);
      }
      case Closure closure -> addCaptures(closure);
      case KernelValue kernel -> addCaptures(kernel.body());
      default -> {}
    }
  }

  private void addCaptures(Closure closure) {
    FunctionCode code = closure.code();
    for (int i = 0; i < code.captures().size(); i++) {
      Object captured = closure.captured()[i];
      if (captured != null) {
        rows.put(code.locals().get(code.captures().get(i).slot()), () -> captured);
      }
    }
  }

  @Override
  List<String> names() {
    return List.copyOf(rows().keySet());
  }

  @Override
  Object child(String name) {
    return Objects.requireNonNull(rows().get(name)).get();
  }

  @Override
  String summary() {
    return isWhole ? ValuePreview.of(value) : ValuePreview.items(value, from, to);
  }

  @Override
  public @Nullable MetaType kind() {
    return isWhole && !(value instanceof Number) ? MetaType.of(value) : null;
  }

  @Override
  boolean isWritable(String name) {
    return (value instanceof ArrayValue || value instanceof ListValue)
        && Character.isDigit(name.charAt(0));
  }

  @Override
  void write(String name, Object item) {
    if (value instanceof ListValue list) {
      list.set(ValuePreview.position(list, Long.parseLong(name)), item);
      return;
    }
    Elementwise.assign(
        inspection.context().fusion(),
        ((ArrayValue) value).data().select(0, Long.parseLong(name)),
        item);
  }
}
