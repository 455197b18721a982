package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.ValueType;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.InvalidArrayIndexException;
import com.oracle.truffle.api.interop.UnsupportedMessageException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.nodes.interop.Boundary;

/** What {@code range} gives; {@code count} is unsigned. */
@ValueType
@ExportLibrary(InteropLibrary.class)
public record RangeValue(long start, long count, long step) implements HeddleValue {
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
    return Boundary.display(this);
  }
}
