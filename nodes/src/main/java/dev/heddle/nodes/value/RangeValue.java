package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.ValueType;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.nodes.interop.Boundary;

/** What {@code range} gives; {@code count} is unsigned. */
@ValueType
@ExportLibrary(InteropLibrary.class)
public record RangeValue(long start, long count, long step) implements HeddleValue {
  @ExportMessage
  Object toDisplayString(boolean allowSideEffects) {
    return Boundary.display(this);
  }
}
