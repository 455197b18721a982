package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.ValueType;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.InvalidArrayIndexException;
import com.oracle.truffle.api.interop.UnsupportedMessageException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.language.array.Slice;
import org.jspecify.annotations.Nullable;

/** What {@code range} gives; {@code count} is unsigned. */
@ValueType
@ExportLibrary(InteropLibrary.class)
public record RangeValue(long start, long count, long step) implements HeddleValue {
  /** How errors name a bound. */
  public static final String BOUND = "a bound of `range`";

  /** Interop's sizes are signed. */
  @ExportMessage
  boolean hasArrayElements() {
    return count >= 0;
  }

  @ExportMessage
  long getArraySize() throws UnsupportedMessageException {
    if (!hasArrayElements()) {
      throw UnsupportedMessageException.create();
    }
    return count;
  }

  @ExportMessage
  boolean isArrayElementReadable(long index) {
    return index >= 0 && index < count;
  }

  @ExportMessage
  Object readArrayElement(long index)
      throws InvalidArrayIndexException, UnsupportedMessageException {
    if (index >= getArraySize() || index < 0) {
      throw InvalidArrayIndexException.create(index);
    }
    return start + index * step;
  }

  @ExportMessage
  Object toDisplayString(boolean allowSideEffects) {
    return CurrentHost.display(this);
  }

  /** Without {@code second}, {@code first} is the stop. */
  public static RangeValue of(Object first, @Nullable Object second, Object stride) {
    long start = second == null ? 0 : Scalars.integer(first, BOUND);
    long stop = Scalars.integer(second == null ? first : second, BOUND);
    long step = Scalars.integer(stride, "a step");
    if (step == 0) {
      CompilerDirectives.transferToInterpreter();
      throw Slice.zeroStep();
    }
    return new RangeValue(
        start,
        step == 1 ? (stop > start ? stop - start : 0) : Slice.count(start, stop, step),
        step);
  }
}
