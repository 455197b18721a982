package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.utilities.TriState;

/** Interop's identity, without which JavaScript finds a value not even equal to itself. */
final class Identity {
  private Identity() {}

  @TruffleBoundary
  static TriState compare(HeddleValue value, Object other) {
    return other instanceof HeddleValue
        ? TriState.valueOf(value.equals(other))
        : TriState.UNDEFINED;
  }

  @TruffleBoundary
  static int hash(HeddleValue value) {
    return value.hashCode();
  }
}
