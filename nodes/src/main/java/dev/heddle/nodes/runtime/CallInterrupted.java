package dev.heddle.nodes.runtime;

import com.oracle.truffle.api.exception.AbstractTruffleException;
import com.oracle.truffle.api.interop.ExceptionType;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;

/** Ends a call that has timed out, or whose thread was interrupted. */
@ExportLibrary(InteropLibrary.class)
final class CallInterrupted extends AbstractTruffleException {
  static final String BY_THREAD = "the call was stopped, because its thread was interrupted";

  private static final long serialVersionUID = 1;

  CallInterrupted(String reason) {
    super(reason);
  }

  @ExportMessage
  ExceptionType getExceptionType() {
    return ExceptionType.INTERRUPT;
  }
}
