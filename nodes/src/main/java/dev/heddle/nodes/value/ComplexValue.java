package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.UnknownIdentifierException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A complex number or array. Its parts are two literals, two floats of one type, or two arrays of
 * one type and shape. Those of a new array are views of one block, in which they take turns.
 */
@ExportLibrary(InteropLibrary.class)
public record ComplexValue(Object real, Object imag) implements HeddleValue {
  public static final List<String> MEMBERS = List.of("real", "imag");

  /** Over floats whose last axis has the two parts. With no other axis, it is a number. */
  public static ComplexValue ofPairs(NdArray pairs) {
    int last = pairs.rank() - 1;
    return new ComplexValue(
        ArrayValue.orElement(pairs.select(last, 0)), ArrayValue.orElement(pairs.select(last, 1)));
  }

  /** Over a block of twice as many floats as the shape has places. */
  public static ComplexValue over(NdArray block, long[] shape) {
    long[] strides =
        LongStream.of(Shapes.rowMajorStrides(shape)).map(stride -> 2 * stride).toArray();
    LongFunction<Object> part =
        first ->
            new ArrayValue(
                NdArray.of(
                    block.storage(),
                    block.type(),
                    block.size() == 0 ? 0 : block.offset() + first,
                    shape.clone(),
                    strides.clone()));
    return new ComplexValue(part.apply(0), part.apply(1));
  }

  /** The floats of an array, with the parts along a last axis; null unless they are neighbours. */
  public @Nullable NdArray pairs() {
    NdArray first = ((ArrayValue) real).data();
    NdArray second = ((ArrayValue) imag).data();
    long[] shape = LongStream.concat(LongStream.of(first.shape()), LongStream.of(2)).toArray();
    long[] strides =
        IntStream.range(0, shape.length)
            .mapToLong(axis -> axis < first.rank() ? first.stride(axis) : 1)
            .toArray();
    return first.size() == 0
            || (first.storage().equals(second.storage()) && second.offset() == first.offset() + 1)
        ? NdArray.of(first.storage(), first.type(), first.offset(), shape, strides)
        : null;
  }

  public static boolean isArray(@Nullable Object value) {
    return value instanceof ComplexValue complex && complex.real instanceof ArrayValue;
  }

  public int rank() {
    return real instanceof ArrayValue array ? array.data().rank() : 0;
  }

  public ComplexType type() {
    return ComplexType.of(
        real instanceof ArrayValue array
            ? array.data().type()
            : ActiveScalar.plain(real) instanceof Float ? ScalarType.F32 : ScalarType.F64);
  }

  @TruffleBoundary
  public ComplexValue map(UnaryOperator<Object> change) {
    return new ComplexValue(change.apply(real), change.apply(imag));
  }

  public Object[] parts() {
    return new Object[] {real, imag};
  }

  @ExportMessage
  boolean hasMembers() {
    return true;
  }

  @ExportMessage
  @TruffleBoundary
  Object getMembers(boolean includeInternal) {
    return new TupleValue(MEMBERS.toArray());
  }

  @ExportMessage
  @TruffleBoundary
  boolean isMemberReadable(String member) {
    return MEMBERS.contains(member);
  }

  @ExportMessage
  @TruffleBoundary
  Object readMember(String member) throws UnknownIdentifierException {
    if (!isMemberReadable(member)) {
      throw UnknownIdentifierException.create(member);
    }
    return Scalars.withDefaultType(parts()[MEMBERS.indexOf(member)]);
  }

  @ExportMessage
  boolean hasMetaObject() {
    return true;
  }

  @ExportMessage
  Object getMetaObject() {
    return MetaType.known(this);
  }

  @ExportMessage
  Object toDisplayString(boolean allowSideEffects) {
    return CurrentHost.display(this);
  }
}
