package dev.heddle.nodes.specialization;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.ElementArgument;
import dev.heddle.nodes.value.ElementParts;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.ListValue;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.RangeValue;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.TypeValue;
import dev.heddle.nodes.value.ValueKinds;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Java's side of a {@link Representation}: it reads and writes values as words. */
public final class ValueCodec {
  private final LongBuffer words;
  private final Handles handles;
  private int next;
  private boolean hasBoxed;

  /** How native code refers to Java's objects. Each handle that it gives has one reference. */
  public interface Handles {
    /** Whether native code can reach the elements. */
    boolean reaches(NdArray array);

    long handleOf(ArrayValue array);

    long box(Object value);

    /** In the heap of {@link Buffer.Space#HEAP}. */
    long offsetOf(NdArray array);

    ArrayValue array(long handle, ScalarType type, long offset, long[] shape, long[] strides);

    Object unbox(long handle);

    void release(long handle);

    long nextSerial();
  }

  public ValueCodec(LongBuffer words, Handles handles) {
    this.words = words;
    this.handles = handles;
  }

  /** The closest one. {@code reaches} says which arrays need no box. */
  public static Representation of(@Nullable Object value, Predicate<NdArray> reaches) {
    return of(
        value, reaches, Representation.MOST_NESTED, new int[] {8 * Representation.MOST_PARTS});
  }

  private static Representation of(
      @Nullable Object value, Predicate<NdArray> reaches, int levels, int[] budget) {
    ScalarType type = Scalars.typeOf(value);
    Object kind = kindOf(value);
    if (value == null) {
      return new Representation.Missing();
    }
    if (type != null) {
      return new Representation.Scalar(type);
    }
    if (value instanceof ArrayValue array && reaches.test(array.data())) {
      return layoutOf(array.data());
    }
    if (kind != null) {
      @Nullable Object[] parts = partsOf(value, () -> 0);
      budget[0] -= parts.length;
      if (levels > 0 && parts.length <= Representation.MOST_PARTS && budget[0] >= 0) {
        return new Representation.Parts(
            kind, Arrays.stream(parts).map(part -> of(part, reaches, levels - 1, budget)).toList());
      }
    }
    boolean isFixed =
        value instanceof None
            || value instanceof TypeValue
            || value instanceof ComplexType
            || value instanceof Literal
            || (kind == null && ValueKinds.isFunction(value));
    return isFixed
        ? new Representation.Fixed(value)
        : new Representation.Boxed(
            switch (value) {
              case String _ -> Representation.Content.STRING;
              case KernelValue _ -> Representation.Content.KERNEL;
              case ListValue _ -> Representation.Content.LIST;
              case ArrayValue _, ElementArgument _, ElementParts _ -> Representation.Content.DATA;
              default -> Representation.Content.ANYTHING;
            });
  }

  /** Short axes before the last seldom stay so, unless they are there to be broadcast. */
  private static Representation layoutOf(NdArray array) {
    int last = array.rank() - 1;
    boolean isSmall = array.size() <= 2 * Representation.LONGEST_FIXED;
    return new Representation.Array(
        array.type(),
        IntStream.rangeClosed(0, last)
            .mapToObj(axis ->
                array.length(axis) > 0
                        && array.length(axis)
                            <= (axis == last || isSmall ? Representation.LONGEST_FIXED : 1)
                    ? array.length(axis)
                    : Representation.ANY_LENGTH)
            .toList(),
        isDense(array),
        array.storage().isReadOnly());
  }

  private static boolean isDense(NdArray array) {
    return array.stride(array.rank() - 1) == 1 || array.length(array.rank() - 1) <= 1;
  }

  private static @Nullable Object kindOf(@Nullable Object value) {
    return switch (value) {
      case TupleValue _ -> PartialValue.Plain.TUPLE;
      case RangeValue _ -> PartialValue.Plain.RANGE;
      case ComplexValue complex -> PartialValue.Complex.of(complex);
      case RecordValue record -> PartialValue.Fields.of(record);
      case Closure closure -> closure.code();
      case null, default -> null;
    };
  }

  private static @Nullable Object[] partsOf(Object value, LongSupplier serials) {
    if (value instanceof Closure closure) {
      @Nullable Object[] parts = Arrays.copyOf(closure.captured(), closure.captured().length + 1);
      parts[parts.length - 1] = closure.serial(serials);
      return parts;
    }
    if (value instanceof ComplexValue complex) {
      return complex.parts();
    }
    return value instanceof RangeValue(long start, long count, long step)
        ? new Object[] {start, count, step}
        : value instanceof RecordValue record ? record.values() : ((TupleValue) value).elements();
  }

  public static boolean holds(
      Representation layout, @Nullable Object value, Predicate<NdArray> reaches) {
    return switch (layout) {
      case Representation.Scalar(ScalarType type) -> Scalars.is(value, type);
      case Representation.Fixed(Object known) -> known.equals(value);
      case Representation.Missing _ -> value == null;
      case Representation.Array array ->
          value instanceof ArrayValue given
              && holds(array, given.data())
              && reaches.test(given.data());
      case Representation.Parts parts ->
          value != null
              && parts.kind().equals(kindOf(value))
              && holdAll(parts.parts(), partsOf(value, () -> 0), reaches);
      case Representation.Boxed(Representation.Content content) ->
          switch (content) {
            case STRING -> value instanceof String;
            case KERNEL -> value instanceof KernelValue;
            case LIST -> value instanceof ListValue;
            case DATA ->
                value instanceof ArrayValue
                    || value instanceof ComplexValue
                    || value instanceof ElementArgument
                    || value instanceof ElementParts;
            case ANYTHING -> value != null;
          };
      case Representation.Either(List<Representation> cases) -> caseOf(cases, value, reaches) >= 0;
    };
  }

  private static boolean holds(Representation.Array layout, NdArray array) {
    boolean fits =
        array.type() == layout.type()
            && array.rank() == layout.lengths().size()
            && (isDense(array) || !layout.isDense())
            && (layout.isReadOnly() || !array.storage().isReadOnly());
    for (int axis = 0; fits && axis < array.rank(); axis++) {
      long length = layout.lengths().get(axis);
      fits = length == Representation.ANY_LENGTH || length == array.length(axis);
    }
    return fits;
  }

  private static boolean holdAll(
      List<Representation> layouts, @Nullable Object[] values, Predicate<NdArray> reaches) {
    boolean fits = layouts.size() == values.length;
    for (int i = 0; fits && i < values.length; i++) {
      fits = holds(layouts.get(i), values[i], reaches);
    }
    return fits;
  }

  private static int caseOf(
      List<Representation> cases, @Nullable Object value, Predicate<NdArray> reaches) {
    for (int i = 0; i < cases.size(); i++) {
      if (holds(cases.get(i), value, reaches)) {
        return i;
      }
    }
    return -1;
  }

  /** The layout must hold the value. It says whether a box was needed for want of a closer case. */
  public boolean write(Representation layout, int first, @Nullable Object value) {
    next = first;
    hasBoxed = false;
    write(layout, value);
    return hasBoxed;
  }

  private void write(Representation layout, @Nullable Object value) {
    if (layout instanceof Representation.Either(List<Representation> cases)) {
      int chosen = caseOf(cases, value, handles::reaches);

      put(chosen);
      for (int i = 0; i < cases.size(); i++) {
        if (i == chosen) {
          write(cases.get(i), value);
        } else {
          for (int left = size(cases.get(i)); left > 0; left--) {
            put(0);
          }
        }
      }
    } else if (value != null) {
      switch (layout) {
        case Representation.Scalar(ScalarType type) -> put(Scalars.bits(value, type));
        case Representation.Array _ -> write((ArrayValue) value);
        case Representation.Parts(var _, List<Representation> layouts) -> {
          @Nullable Object[] parts = partsOf(value, handles::nextSerial);
          for (int i = 0; i < parts.length; i++) {
            write(layouts.get(i), parts[i]);
          }
        }
        case Representation.Boxed(Representation.Content content) -> {
          hasBoxed |= content.compareTo(Representation.Content.DATA) >= 0;
          put(handles.box(value));
        }
        default -> {}
      }
    }
  }

  private void write(ArrayValue value) {
    NdArray array = value.data();
    put(handles.handleOf(value));
    put(handles.offsetOf(array));
    for (int axis = 0; axis < array.rank(); axis++) {
      put(array.length(axis));
      put(array.stride(axis));
    }
  }

  private void put(long word) {
    words.put(next++, word);
  }

  private static int size(Representation layout) {
    return switch (layout) {
      case Representation.Scalar _, Representation.Boxed _ -> 1;
      case Representation.Array array -> 2 + 2 * array.lengths().size();
      default -> layout.types().size();
    };
  }

  /** Null stands for a missing value. */
  public @Nullable Object[] read(List<Representation> layouts, int first) {
    next = first;
    return read(layouts);
  }

  private @Nullable Object[] read(List<Representation> layouts) {
    @Nullable Object[] values = new Object[layouts.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = read(layouts.get(i));
    }
    return values;
  }

  private @Nullable Object read(Representation layout) {
    return switch (layout) {
      case Representation.Scalar(ScalarType type) ->
          Scalars.box(type, type.wrap(words.get(next++)));
      case Representation.Fixed(Object known) -> known;
      case Representation.Missing _ -> null;
      case Representation.Boxed _ -> handles.unbox(words.get(next++));
      case Representation.Array array -> readArray(array);
      case Representation.Parts parts -> assemble(parts.kind(), read(parts.parts()));
      case Representation.Either(List<Representation> cases) -> {
        long chosen = words.get(next++);
        Object value = null;
        for (int i = 0; i < cases.size(); i++) {
          if (i == chosen) {
            value = read(cases.get(i));
          } else {
            next += size(cases.get(i));
          }
        }
        yield value;
      }
    };
  }

  private ArrayValue readArray(Representation.Array layout) {
    long handle = words.get(next++);
    long offset = words.get(next++);
    long[] shape = new long[layout.lengths().size()];
    long[] strides = new long[shape.length];
    for (int axis = 0; axis < shape.length; axis++) {
      shape[axis] = words.get(next++);
      strides[axis] = words.get(next++);
    }
    return handles.array(handle, layout.type(), offset, shape, strides);
  }

  @SuppressWarnings("NullAway") // Only a closure's parts can be missing.
  private static Object assemble(Object kind, @Nullable Object[] parts) {
    if (kind instanceof FunctionCode code) {
      Closure closure = new Closure(code, Arrays.copyOf(parts, parts.length - 1));
      closure.serial(() -> (Long) parts[parts.length - 1]);
      return closure;
    }
    return MessageEmitter.rebuild(kind, parts);
  }

  /** Gives up the references that the words hold, before they are replaced. */
  public void release(Representation layout, int first) {
    switch (layout) {
      case Representation.Array _, Representation.Boxed _ -> handles.release(words.get(first));
      case Representation.Parts parts -> {
        int at = first;
        for (Representation part : parts.parts()) {
          release(part, at);
          at += size(part);
        }
      }
      case Representation.Either(List<Representation> cases) -> {
        int chosen = (int) words.get(first);
        release(
            cases.get(chosen), first + 1 + Representation.typesOf(cases.subList(0, chosen)).size());
      }
      default -> {}
    }
  }
}
