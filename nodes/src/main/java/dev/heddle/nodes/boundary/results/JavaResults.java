package dev.heddle.nodes.boundary.results;

import com.oracle.truffle.api.exception.AbstractTruffleException;
import dev.heddle.language.array.JavaArrays;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.interop.Foreign;
import dev.heddle.nodes.library.array.ComplexArrays;
import dev.heddle.nodes.library.array.Elementwise;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.runtime.References;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.HeddleValue;
import dev.heddle.nodes.value.ListValue;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.Sequences;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Value;
import org.jspecify.annotations.Nullable;

/** Converts a value to a Java type. What is not listed here is left to the polyglot API. */
public final class JavaResults {
  static final Map<Class<?>, ScalarType> BUFFERS =
      Map.of(
          FloatBuffer.class,
          ScalarType.F32,
          DoubleBuffer.class,
          ScalarType.F64,
          IntBuffer.class,
          ScalarType.I32,
          LongBuffer.class,
          ScalarType.I64,
          ShortBuffer.class,
          ScalarType.I16,
          CharBuffer.class,
          ScalarType.U16);

  /** The classes that stand for an array's own memory. */
  public static final List<Class<?>> VIEWS =
      Stream.<Class<?>>concat(
              Stream.of(MemorySegment.class, ByteBuffer.class), BUFFERS.keySet().stream())
          .toList();

  private static final ClassValue<RecordClass> RECORDS =
      new ClassValue<>() {
        @Override
        protected RecordClass computeValue(Class<?> type) {
          return RecordClass.of(type);
        }
      };

  private final Fusion fusion;
  private final Foreign foreign;
  private final References references;

  private record RecordClass(List<String> names, List<Type> types, Constructor<?> constructor) {
    static RecordClass of(Class<?> type) {
      List<RecordComponent> components = List.of(type.getRecordComponents());
      try {
        Constructor<?> constructor =
            type.getDeclaredConstructor(
                components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
        constructor.trySetAccessible();
        return new RecordClass(
            components.stream().map(RecordComponent::getName).toList(),
            components.stream().map(RecordComponent::getGenericType).toList(),
            constructor);
      } catch (NoSuchMethodException e) {
        throw new IllegalStateException("every record has its canonical constructor", e);
      }
    }
  }

  public JavaResults(Fusion fusion, Foreign foreign, References references) {
    this.fusion = fusion;
    this.foreign = foreign;
    this.references = references;
  }

  static Class<?> erased(Type type) {
    return switch (type) {
      case Class<?> plain -> plain;
      case ParameterizedType generic -> erased(generic.getRawType());
      case GenericArrayType array -> erased(array.getGenericComponentType()).arrayType();
      case WildcardType wildcard -> erased(wildcard.getUpperBounds()[0]);
      default -> Object.class;
    };
  }

  public JavaResult of(Object value, Type wanted) {
    try {
      return new JavaResult(convert(value, wanted), null);
    } catch (HeddleError | AbstractTruffleException ofTheProgram) {
      throw ofTheProgram;
    } catch (RuntimeException failure) {
      return new JavaResult(null, failure);
    }
  }

  /** Throws {@link ClassCastException} if the value does not fit. */
  private @Nullable Object convert(Object value, Type wanted) {
    Class<?> type = erased(wanted);
    ScalarType scalar = Scalars.typeOf(value);
    if (type == void.class || (value == None.VALUE && !type.isPrimitive() && type != Value.class)) {
      return null;
    } else if ((type == long.class && value instanceof Long)
        || (type == double.class && value instanceof Double)) {
      return value;
    } else if (type == float.class && scalar != null && scalar != ScalarType.BOOL) {
      return Scalars.box(ScalarType.F32, Scalars.convert(value, ScalarType.F32));
    } else if (value instanceof ArrayValue array
        && type.isArray()
        && JavaArrays.elementTypeOf(type) != null) {
      return copy(array.data(), type);
    } else if (value instanceof ArrayValue array
        && (type == MemorySegment.class || Buffer.class.isAssignableFrom(type))) {
      return view(array.data(), type);
    } else if (value instanceof ComplexValue complex
        && complex.rank() > 0
        && (JavaArrays.elementTypeOf(type) != null || VIEWS.contains(type))) {
      return convert(new ArrayValue(floats(complex, type)), wanted);
    } else if (value instanceof ComplexValue complex && type.isRecord()) {
      return record(new TupleValue(complex.parts()), type);
    } else if (type.isRecord() && value instanceof HeddleValue) {
      return record(value, type);
    } else if (Sequences.is(value)
        && (type.isArray() || (type == List.class && wanted instanceof ParameterizedType))) {
      return sequence(value, wanted);
    } else if (value instanceof HeddleValue && (type.isArray() || VIEWS.contains(type))) {
      throw misfit(ValueKinds.of(value), type, "it is not an array");
    }
    references.pin(value);
    return Context.getCurrent().asValue(value).as(type);
  }

  /**
   * The parts take turns along the last axis, or have an axis of their own if the type has one
   * more.
   */
  private NdArray floats(ComplexValue array, Class<?> type) {
    if (VIEWS.contains(type) && array.pairs() == null) {
      throw misfit(
          ValueKinds.of(array), type, "its parts lie apart in memory; return a `copy` of it");
    }
    NdArray pairs = ComplexArrays.pairs(fusion, array);
    if (JavaArrays.rankOf(type) != array.rank()) {
      return pairs;
    }
    long[] shape = Arrays.copyOf(pairs.shape(), array.rank());
    shape[shape.length - 1] *= 2;
    return Objects.requireNonNull(
        (pairs.isContiguous() ? pairs : Elementwise.copy(fusion, pairs)).reshaped(shape));
  }

  private static ClassCastException misfit(String found, Class<?> type, String reason) {
    return new ClassCastException(
        "cannot convert " + found + " to " + type.getSimpleName() + ": " + reason);
  }

  private static String describe(NdArray array) {
    return ValueKinds.array(array.type()) + " of shape " + Wording.tuple(array.shape());
  }

  private Object copy(NdArray array, Class<?> type) {
    ScalarType element = Objects.requireNonNull(JavaArrays.elementTypeOf(type));
    if (JavaArrays.rankOf(type) != array.rank()) {
      throw misfit(describe(array), type, "their ranks differ");
    } else if (!Conversions.isImplicit(array.type(), element)) {
      throw misfit(
          describe(array), type, "write the conversion in Heddle, as in `" + element + "(...)`");
    } else if (isTooLong(array)) {
      throw misfit(describe(array), type, "it is too long for a Java array");
    }
    NdArray dense =
        array.type() == element && array.isContiguous()
            ? array
            : Elementwise.converted(fusion, array, element);
    return JavaArrays.copyOf(dense, type);
  }

  private static boolean isTooLong(NdArray array) {
    for (int axis = 0; axis < array.rank(); axis++) {
      if (array.length(axis) > JavaArrays.LONGEST) {
        return true;
      }
    }
    return false;
  }

  private Object view(NdArray array, Class<?> type) {
    ScalarType element = BUFFERS.get(type);
    if (!array.isContiguous()) {
      throw misfit(
          describe(array),
          type,
          "its elements do not follow each other in memory; return a `copy` of it");
    } else if (element != null
        && (element.isFloat()
            ? element != array.type()
            : !(array.type().isInteger() || array.type().isHalf())
                || array.type().bytes() != element.bytes())) {
      throw misfit(
          describe(array),
          type,
          "a buffer is the same memory, so write the conversion in Heddle, as in `"
              + element
              + "(...)`");
    } else if (type != MemorySegment.class
        && array.endByte() - array.firstByte() > JavaArrays.LONGEST) {
      throw misfit(describe(array), type, "it is too large for a buffer; ask for a MemorySegment");
    }
    MemorySegment memory = foreign.export(array);
    // Compiled code takes a bool's byte to be 0 or 1.
    memory = array.type() == ScalarType.BOOL ? memory.asReadOnly() : memory;
    if (type == MemorySegment.class) {
      return memory;
    }
    Buffer buffer =
        memory.isNative() || memory.heapBase().orElse(null) instanceof byte[]
            ? typed(memory.asByteBuffer().order(ByteOrder.nativeOrder()), element)
            : onHeap(memory);
    if (!type.isInstance(buffer)) {
      throw misfit(
          describe(array),
          type,
          "its memory is a Java array of another type, or read-only; return a `copy` of it");
    }
    return buffer;
  }

  private static Buffer typed(ByteBuffer bytes, @Nullable ScalarType element) {
    return element == ScalarType.F32
        ? bytes.asFloatBuffer()
        : element == ScalarType.F64
            ? bytes.asDoubleBuffer()
            : element == ScalarType.I32
                ? bytes.asIntBuffer()
                : element == ScalarType.I64
                    ? bytes.asLongBuffer()
                    : element == ScalarType.I16
                        ? bytes.asShortBuffer()
                        : element == ScalarType.U16 ? bytes.asCharBuffer() : bytes;
  }

  private static @Nullable Buffer onHeap(MemorySegment memory) {
    long width =
        memory
            .heapBase()
            .map(base -> Objects.requireNonNull(JavaArrays.elementType(base)).bytes())
            .orElse(1);
    int first = (int) (memory.address() / width);
    int count = (int) (memory.byteSize() / width);
    return switch (memory.heapBase().orElse(null)) {
      case float[] values -> FloatBuffer.wrap(values).slice(first, count);
      case double[] values -> DoubleBuffer.wrap(values).slice(first, count);
      case int[] values -> IntBuffer.wrap(values).slice(first, count);
      case long[] values -> LongBuffer.wrap(values).slice(first, count);
      case short[] values -> ShortBuffer.wrap(values).slice(first, count);
      case char[] values -> CharBuffer.wrap(values).slice(first, count);
      case null, default -> null;
    };
  }

  /** A record's fields are matched by name, and a tuple's elements by position. */
  private Object record(Object value, Class<?> type) {
    RecordClass record = RECORDS.get(type);
    @Nullable Object[] components = new Object[record.names.size()];
    if (!(value instanceof RecordValue
        || (value instanceof TupleValue tuple && tuple.elements().length == components.length))) {
      throw misfit(ValueKinds.of(value), type, "it takes a record or a tuple of " + record.names);
    }
    for (int i = 0; i < components.length; i++) {
      String name = record.names.get(i);
      if (value instanceof RecordValue given && !given.names().contains(name)) {
        throw misfit("a record of " + given.names(), type, "it has no field `" + name + "`");
      }
      Object field =
          value instanceof RecordValue given
              ? given.values()[given.names().indexOf(name)]
              : ((TupleValue) value).elements()[i];
      components[i] = convert(field, record.types.get(i));
    }
    try {
      return record.constructor.newInstance(components);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof RuntimeException refusal
          ? refusal
          : new IllegalStateException(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw misfit(ValueKinds.of(value), type, "open its package to the module dev.heddle");
    }
  }

  private Object sequence(Object given, Type wanted) {
    // A record's constructor is the host's code, and may change a list.
    Object value = given instanceof ListValue list ? list.frozen() : given;
    Class<?> type = erased(wanted);
    Type itemType =
        type.isArray()
            ? type.componentType()
            : ((ParameterizedType) wanted).getActualTypeArguments()[0];
    long count = Sequences.count(value);
    if (count > JavaArrays.LONGEST) {
      throw misfit(ValueKinds.of(value), type, "it is too long");
    }
    Object items =
        Array.newInstance(type.isArray() ? type.componentType() : Object.class, (int) count);
    for (int i = 0; i < count; i++) {
      Array.set(items, i, convert(Sequences.item(value, i), itemType));
    }
    return type.isArray() ? items : Collections.unmodifiableList(Arrays.asList((Object[]) items));
  }
}
