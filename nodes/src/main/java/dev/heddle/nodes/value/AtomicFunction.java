package dev.heddle.nodes.value;

import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.language.scalar.AtomicOp;

/** An atomic operation as a value. Its first argument is an element's place, not its value. */
@ExportLibrary(InteropLibrary.class)
public record AtomicFunction(AtomicOp op) implements HeddleValue {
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
