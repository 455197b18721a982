package dev.heddle.nodes.value;

import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.language.array.Reduction;

/**
 * A reduction such as {@code sum}, as a value. {@code min} and {@code max} are scalar functions.
 */
@ExportLibrary(InteropLibrary.class)
public record ReductionFunction(Reduction reduction) implements HeddleValue {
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
