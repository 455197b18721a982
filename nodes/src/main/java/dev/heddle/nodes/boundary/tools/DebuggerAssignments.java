package dev.heddle.nodes.boundary.tools;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import org.jspecify.annotations.Nullable;

/** The rules for a variable that is set from a debugger. */
final class DebuggerAssignments {
  private DebuggerAssignments() {}

  /** The protocols carry bare numbers, so one takes the variable's type, if it fits. */
  static Object adapted(Object value, Object old) {
    ScalarType type = Scalars.typeOf(ActiveScalar.plain(old));
    Object number = value instanceof Integer small ? Long.valueOf(small) : value;
    ScalarType given = Scalars.typeOf(number);
    if (type == null || (given != ScalarType.I64 && given != ScalarType.F64)) {
      return number;
    }
    boolean fits =
        Conversions.isImplicit(given, type)
            && (type.isFloat() || Literal.of(given, Scalars.bits(number, given)).fits(type));
    return fits ? Scalars.box(type, Scalars.convert(number, type)) : number;
  }

  /** A running kernel was checked for the arrays and functions it has, so only scalars change. */
  static void check(ContextState state, String name, @Nullable Object old, Object value) {
    if (state.workItem() == null) {
      return;
    }
    if (old != null && !isScalar(old)) {
      throw HeddleError.rule(
          "while a kernel runs, only scalars and elements can be set, and `"
              + name
              + "` holds "
              + ValueKinds.of(old));
    }
    if (!isScalar(value)) {
      throw HeddleError.rule(
          "while a kernel runs, `"
              + name
              + "` can be set to a number, a bool or none, not to "
              + ValueKinds.of(value));
    }
  }

  private static boolean isScalar(Object value) {
    return Scalars.typeOf(value) != null || value == None.VALUE;
  }
}
