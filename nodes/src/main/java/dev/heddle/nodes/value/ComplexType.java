package dev.heddle.nodes.value;

import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.language.scalar.ScalarType;
import java.util.Locale;

/** A complex type as a value. Calling it converts. */
@ExportLibrary(InteropLibrary.class)
public enum ComplexType implements HeddleValue {
  C64(ScalarType.F32),
  C128(ScalarType.F64);

  private final ScalarType part;

  ComplexType(ScalarType part) {
    this.part = part;
  }

  public static ComplexType of(ScalarType part) {
    return part == C64.part ? C64 : C128;
  }

  public ScalarType part() {
    return part;
  }

  /** As {@link ValueKinds#of} names a value of this type. */
  public String describe(int rank) {
    return rank == 0 ? toString() : "an array of " + this;
  }

  public Declaration declaration() {
    return new Declaration(
        Topic.TYPES, toString(), "x", "A [complex number](complex.md) of two `" + part + "`.");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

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
