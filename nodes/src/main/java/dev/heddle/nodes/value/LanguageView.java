package dev.heddle.nodes.value;

import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.TruffleObject;
import com.oracle.truffle.api.interop.UnsupportedMessageException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.nodes.HeddleLanguage;
import dev.heddle.nodes.interop.Boundary;
import org.jspecify.annotations.Nullable;

/** Shows any value to Java and to tools as Heddle would print it. */
@ExportLibrary(value = InteropLibrary.class, delegateTo = "value")
public final class LanguageView implements TruffleObject, Kind.Instance {
  final Object value;

  public LanguageView(Object value) {
    this.value = value;
  }

  public Object value() {
    return value;
  }

  @Override
  public @Nullable Kind kind() {
    return Kind.of(value);
  }

  @ExportMessage
  boolean hasMetaObject() {
    return kind() != null;
  }

  @ExportMessage
  Object getMetaObject() throws UnsupportedMessageException {
    return Kind.require(kind());
  }

  @ExportMessage
  boolean hasLanguage() {
    return true;
  }

  @ExportMessage
  Class<? extends TruffleLanguage<?>> getLanguage() {
    return HeddleLanguage.class;
  }

  @ExportMessage
  Object toDisplayString(boolean allowSideEffects) {
    return Boundary.display(value);
  }
}
