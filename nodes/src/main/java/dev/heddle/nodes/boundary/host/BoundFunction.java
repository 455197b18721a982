package dev.heddle.nodes.boundary.host;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.TruffleObject;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import java.lang.reflect.Type;

/**
 * A function behind a Java method. Its result is converted within the call, so Java never holds its
 * arrays.
 */
@ExportLibrary(InteropLibrary.class)
final class BoundFunction implements TruffleObject {
  private final HostBoundary boundary;
  private final Object function;
  private final Type resultType;

  BoundFunction(HostBoundary boundary, Object function, Type resultType) {
    this.boundary = boundary;
    this.function = function;
    this.resultType = resultType;
  }

  @ExportMessage
  boolean isExecutable() {
    return true;
  }

  @ExportMessage
  @TruffleBoundary
  Object execute(Object[] arguments) {
    return boundary.call(function, arguments, resultType);
  }
}
