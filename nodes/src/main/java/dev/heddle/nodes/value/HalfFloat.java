package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.ValueType;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.language.scalar.ScalarType;
import org.jspecify.annotations.Nullable;

/** An {@code f16} or a {@code bf16}. Other languages see the {@code float} of the same value. */
@ValueType
@ExportLibrary(value = InteropLibrary.class, delegateTo = "value")
public final class HalfFloat implements HeddleValue {
  private final ScalarType type;
  private final long bits;
  final Float value;

  HalfFloat(ScalarType type, long bits) {
    this.type = type;
    this.bits = bits;
    value = (float) type.decode(bits);
  }

  ScalarType type() {
    return type;
  }

  long bits() {
    return bits;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof HalfFloat that && type == that.type && bits == that.bits;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(bits);
  }

  @ExportMessage
  boolean hasMetaObject() {
    return true;
  }

  @ExportMessage
  Object getMetaObject() {
    return MetaType.known(this);
  }

  @ExportMessage
  Object toDisplayString(boolean allowSideEffects) {
    return Display.text(this);
  }
}
