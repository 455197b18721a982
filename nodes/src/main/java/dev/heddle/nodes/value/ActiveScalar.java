package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.language.array.NdArray;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A float that depends on what is being differentiated. Derivatives follow arrays, so it also lies
 * in one, its cell, which never changes. Code that does not know this class takes it for no number,
 * and so fails rather than lose a derivative.
 */
@ExportLibrary(value = InteropLibrary.class, delegateTo = "value")
public final class ActiveScalar implements HeddleValue {
  final Object value;
  private final NdArray cell;

  /** The cell has the shape (1). It is pinned, since nothing counts references to a scalar. */
  public ActiveScalar(NdArray cell) {
    this.cell = cell.pinned();
    value = Scalars.box(cell.type(), cell.load(cell.offset()));
  }

  public Object value() {
    return value;
  }

  public NdArray cell() {
    return cell;
  }

  /** Its value, if it is one; else the same. */
  public static Object plain(Object value) {
    return value instanceof ActiveScalar active ? active.value : value;
  }

  /** The value with each of these in it replaced, also in what a function has captured. */
  @TruffleBoundary
  public static Object replaceAll(Object value, Function<ActiveScalar, Object> replace) {
    return new Replacement(replace, false).apply(value);
  }

  /** The same, but a list stays the one that the program has, and is changed. */
  @TruffleBoundary
  public static Object replaceInPlace(Object value, Function<ActiveScalar, Object> replace) {
    return new Replacement(replace, true).apply(value);
  }

  @ExportMessage
  Object toDisplayString(boolean allowSideEffects) {
    return Display.text(value);
  }

  /** It visits shared parts once, and keeps those that have none. */
  @SuppressWarnings("ReferenceEquality") // Identity says that nothing was replaced.
  private static final class Replacement {
    private final Function<ActiveScalar, Object> replace;
    private final boolean changesLists;
    private final IdentityHashMap<Object, Object> done = new IdentityHashMap<>();

    Replacement(Function<ActiveScalar, Object> replace, boolean changesLists) {
      this.replace = replace;
      this.changesLists = changesLists;
    }

    Object apply(Object value) {
      if (!(value instanceof HeddleValue) || value instanceof ArrayValue) {
        return value;
      }
      Object known = done.putIfAbsent(value, value);
      if (known != null) {
        return known;
      }
      Object result =
          switch (value) {
            case ActiveScalar active -> replace.apply(active);
            case TupleValue tuple -> rebuilt(tuple, tuple.elements(), TupleValue::new);
            case RecordValue record -> rebuilt(record, record.values(), record::with);
            case ComplexValue complex ->
                rebuilt(complex, complex.parts(), parts -> new ComplexValue(parts[0], parts[1]));
            case Closure closure ->
                rebuilt(closure, closure.captured(), parts -> new Closure(closure.code(), parts));
            case KernelValue kernel ->
                rebuilt(
                    kernel,
                    new Object[] {kernel.binder(), kernel.body()},
                    parts ->
                        new KernelValue(
                            kernel.code(),
                            (Closure) parts[0],
                            (Closure) parts[1],
                            kernel.group(),
                            kernel.range()));
            case ListValue list when !changesLists ->
                rebuilt(list, list.frozen().elements(), items -> new ListValue(List.of(items)));
            case ListValue list -> {
              IntStream.range(0, list.size()).forEach(i -> list.set(i, apply(list.get(i))));
              yield list;
            }
            default -> value;
          };
      done.put(value, result);
      return result;
    }

    @SuppressWarnings("NullAway") // Only a closure has parts that are null.
    private Object rebuilt(
        Object whole, @Nullable Object[] parts, Function<Object[], Object> make) {
      @Nullable Object[] changed = parts;
      for (int i = 0; i < parts.length; i++) {
        Object part = parts[i] == null ? null : apply(parts[i]);
        if (part != parts[i]) {
          changed = changed == parts ? parts.clone() : changed;
          changed[i] = part;
        }
      }
      return changed == parts ? whole : make.apply(changed);
    }
  }
}
