package dev.heddle.nodes.value;

import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.language.scalar.Op;

/** A scalar function such as {@code sqrt}, as a value. */
@ExportLibrary(InteropLibrary.class)
public record ScalarFunction(Op op) implements HeddleValue {
  @ExportMessage
  boolean isExecutable() {
    return true;
  }

  @ExportMessage
  Object execute(Object[] arguments) {
    return CurrentHost.call(this, arguments);
  }

  @ExportMessage
  Object toDisplayString(boolean allowSideEffects) {
    return CurrentHost.display(this);
  }
}
