package dev.heddle.nodes.runtime;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.stack.Headroom;

/** Words the JVM's running out of stack or heap as an error of the program. */
public final class Exhaustion {
  private Exhaustion() {}

  /** Throws an overflow on, until enough of the stack has unwound to report it. */
  @TruffleBoundary
  public static HeddleError explain(VirtualMachineError error) {
    if (error instanceof OutOfMemoryError) {
      return HeddleError.value("there is not enough memory on the Java heap for this")
          .withHint("strings, tuples and records live there; `-Xmx` sets its size");
    }
    if (error instanceof StackOverflowError && Headroom.exists()) {
      return ofStack();
    }
    throw error;
  }

  @TruffleBoundary
  public static HeddleError ofStack() {
    return HeddleError.value("calls or values are nested too deep for this thread's stack")
        .withHint("end the recursion sooner, or call Heddle on a thread with a larger stack");
  }
}
