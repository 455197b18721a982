package dev.heddle.nodes.library.array;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.Cursor;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.array.Slice;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.PreludeKernels;
import dev.heddle.nodes.library.fusion.Term;
import dev.heddle.nodes.library.fusion.TracedArrays;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.OtherInteger;
import dev.heddle.nodes.value.RangeValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes arrays. */
public final class Constructors {
  private Constructors() {}

  /** An array literal with brackets of shape {@code outer}, around scalars or equal arrays. */
  @TruffleBoundary
  public static ArrayValue literal(Fusion fusion, long[] outer, Object[] leaves) {
    List<OperandType> types = new ArrayList<>();
    long[] inner = leaves.length == 0 ? new long[0] : shapeOf(leaves[0]);
    for (Object leaf : leaves) {
      OperandType type =
          leaf instanceof ArrayValue array
              ? array.data().type()
              : Scalars.operandType(ActiveScalar.plain(leaf));
      if (type == null) {
        throw notElement(ValueKinds.of(leaf));
      }
      if (!Arrays.equals(inner, shapeOf(leaf))) {
        throw ragged(inner, shapeOf(leaf));
      }
      types.add(type);
    }
    ScalarType type = leaves.length == 0 ? ScalarType.F64 : Typing.common(types);
    NdArray result =
        NdArray.zeros(
            type, LongStream.concat(Arrays.stream(outer), Arrays.stream(inner)).toArray());
    if (fusion.traced().holdsActive(new TupleValue(leaves))) {
      NdArray rows =
          Objects.requireNonNull(
              result.reshaped(
                  LongStream.concat(LongStream.of(leaves.length), Arrays.stream(inner)).toArray()));
      IntStream.range(0, leaves.length)
          .forEach(i ->
              fusion.assign(
                  rows.select(0, i),
                  leaves[i] instanceof ArrayValue row
                      ? DeferredArray.of(row.data())
                      : new DeferredArray(TracedArrays.termOf(leaves[i], type), new long[0])));
      return new ArrayValue(result);
    }
    Cursor out = new Cursor(result);
    for (Object leaf : leaves) {
      if (leaf instanceof ArrayValue array) {
        LongSupplier elements = fusion.values(new Term.Elements(array.data()).as(type));
        for (long left = array.data().size(); left > 0; left--) {
          out.write(elements.getAsLong());
        }
      } else {
        out.write(
            leaf instanceof Literal literal ? literal.bitsAs(type) : Scalars.convert(leaf, type));
      }
    }
    return new ArrayValue(result);
  }

  private static long[] shapeOf(Object leaf) {
    return leaf instanceof ArrayValue array ? array.data().shape() : new long[0];
  }

  public static HeddleError notElement(String found) {
    return ValueKinds.expected("an element of an array", "a number or bool", found)
        .withHint("a tuple `( )` holds values of any kind");
  }

  public static HeddleError ragged(long[] first, long[] other) {
    return HeddleError.type(
            "the rows of an array must have one shape, not "
                + Wording.tuple(first)
                + " and "
                + Wording.tuple(other))
        .withHint("a tuple `(a, b)` holds arrays of any shapes, and `concat((a, b))` joins them");
  }

  public static DeferredArray full(long[] shape, Object value) {
    ScalarType type = Scalars.typeOf(ActiveScalar.plain(value));
    if (type == null) {
      throw notElement(ValueKinds.of(value));
    }
    Shapes.checkedSize(shape);
    return new DeferredArray(TracedArrays.termOf(value, type), shape);
  }

  public static ArrayValue arange(Fusion fusion, Arguments<Object> arguments) {
    List<ScalarType> types =
        IntStream.range(0, 3)
            .filter(arguments::has)
            .mapToObj(i -> numberType(arguments, i))
            .toList();
    Object start = arguments.has(1) ? arguments.get(0) : 0L;
    Object stop = arguments.get(1, arguments.get(0));
    Object step = arguments.get(2, 1L);
    if (types.stream().allMatch(ScalarType::isInteger)) {
      if (Stream.of(start, stop, step)
          .anyMatch(n ->
              n instanceof OtherInteger(ScalarType type, long bits)
                  && type == ScalarType.U64
                  && bits < 0)) {
        throw HeddleError.value("the arguments of `arange` must fit in i64")
            .withHint("add the start afterwards, as in `u64(arange(n)) + start`");
      }
      RangeValue range = RangeValue.of(start, stop, step);
      long count = range.count() < 0 ? Long.MAX_VALUE : range.count();
      return sequence(
          fusion,
          count,
          arguments.has(3) ? ArrayArguments.dtype(arguments, 3) : ScalarType.I64,
          range.start(),
          range.step(),
          null);
    }
    double first = real(start);
    double stride = real(step);
    if (stride == 0) {
      throw Slice.zeroStep();
    }
    double count = Math.ceil((real(stop) - first) / stride);
    if (!Double.isFinite(count)) {
      throw HeddleError.value("`arange` needs finite bounds");
    }
    ScalarType type = arguments.has(3) ? ArrayArguments.dtype(arguments, 3) : Typing.common(types);
    return ActiveScalars.sequence(
        fusion,
        sequence(fusion, Math.max(0, (long) count), type, first, stride, null),
        start,
        step);
  }

  public static ArrayValue linspace(Fusion fusion, Arguments<Object> arguments) {
    numberType(arguments, 0);
    numberType(arguments, 1);
    double first = real(arguments.get(0));
    double last = real(arguments.get(1));
    long count = Scalars.integer(arguments.get(2), "`n` of `linspace`");
    Object given = arguments.has(4) ? arguments.get(4) : true;
    if (!(given instanceof Boolean endpoint)) {
      throw arguments.misfit(4, "bool", ValueKinds.of(given));
    }
    long steps = endpoint ? count - 1 : count;
    double step = (last - first) / (double) Math.max(1, steps);
    double end = endpoint ? last : first + (double) (count - 1) * step;
    Object width =
        Operators.apply(
            fusion,
            Op.SUB,
            ActiveScalars.convert(fusion, arguments.get(1), ScalarType.F64),
            arguments.get(0),
            null);
    return ActiveScalars.sequence(
        fusion,
        sequence(fusion, count, ArrayArguments.dtype(arguments, 3), first, step, end),
        arguments.get(0),
        Operators.apply(fusion, Op.DIV, width, Math.max(1, steps), null));
  }

  private static ScalarType numberType(Arguments<Object> arguments, int index) {
    ScalarType type = Scalars.typeOf(ActiveScalar.plain(arguments.get(index)));
    if (type == null || type == ScalarType.BOOL) {
      throw arguments.misfit(index, "a number", ValueKinds.of(arguments.get(index)));
    }
    return type;
  }

  private static double real(Object number) {
    return ScalarType.F64.decode(Scalars.convert(ActiveScalar.plain(number), ScalarType.F64));
  }

  static ArrayValue sequence(
      Fusion fusion,
      long count,
      ScalarType type,
      Object first,
      Object step,
      @Nullable Object last) {
    NdArray result = NdArray.unfilled(type, count);
    PreludeKernels library = fusion.kernels();
    library
        .step(
            library.compiles(count, PreludeKernels.INTERPRETED, List.of()),
            count,
            "sequence",
            "fused.hed",
            "sequence")
        .run(result.shape(), result, first, step, last);
    return new ArrayValue(result);
  }

  public static ArrayValue reshape(Fusion fusion, Arguments<Object> arguments) {
    NdArray source = ArrayArguments.array(arguments, 0);
    long[] shape = Shapes.reshaped(source.shape(), ArrayArguments.shape(arguments, 1));
    NdArray view = source.reshaped(shape);
    return ((ArrayValue) arguments.get(0))
        .with(
            view != null
                ? view
                : Objects.requireNonNull(Elementwise.copy(fusion, source).reshaped(shape)));
  }

  public static ArrayValue concat(Fusion fusion, Arguments<Object> arguments) {
    NdArray a = ArrayArguments.array(arguments, 0);
    NdArray b = ArrayArguments.array(arguments, 1);
    int axis = Shapes.axis(Scalars.integer(arguments.get(2, 0L), "an axis"), a.rank());
    NdArray result =
        NdArray.unfilled(
            Typing.common(List.of(a.type(), b.type())), joined(a.shape(), b.shape(), axis));
    Elementwise.assign(
        fusion, result.slice(axis, new Slice(0, a.length(axis), 1)), new ArrayValue(a));
    Elementwise.assign(
        fusion,
        result.slice(axis, new Slice(a.length(axis), b.length(axis), 1)),
        new ArrayValue(b));
    return new ArrayValue(result);
  }

  /** The shape that {@code concat} gives. */
  public static long[] joined(long[] a, long[] b, int axis) {
    if (a.length != b.length
        || !Arrays.equals(NdArray.without(a, axis), NdArray.without(b, axis))) {
      throw HeddleError.value(
          "cannot join the shapes "
              + Wording.tuple(a)
              + " and "
              + Wording.tuple(b)
              + " along axis "
              + axis);
    }
    long[] shape = a.clone();
    shape[axis] += b[axis];
    return shape;
  }

  public static ArrayValue bytes(Arguments<Object> arguments) {
    if (!(arguments.get(0) instanceof String text)) {
      throw arguments.misfit(0, "a string", ValueKinds.of(arguments.get(0)));
    }
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    NdArray result = NdArray.zeros(ScalarType.U8, bytes.length);
    result
        .storage()
        .access(0, bytes.length, true, memory -> memory.copyFrom(MemorySegment.ofArray(bytes)));
    return new ArrayValue(result);
  }
}
