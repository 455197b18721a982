package dev.heddle.nodes.value;

import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.TruffleObject;
import com.oracle.truffle.api.interop.UnsupportedMessageException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import org.jspecify.annotations.Nullable;

/** Shows any value to Java and to tools as Heddle would print it. */
@ExportLibrary(value = InteropLibrary.class, delegateTo = "value")
public final class LanguageView implements TruffleObject, MetaType.Instance {
  final Object value;

  public LanguageView(Object value) {
    this.value = value;
  }

  public Object value() {
    return value;
  }

  @Override
  public @Nullable MetaType kind() {
    return MetaType.of(value);
  }

  @ExportMessage
  boolean hasMetaObject() {
    return kind() != null;
  }

  @ExportMessage
  Object getMetaObject() throws UnsupportedMessageException {
    return MetaType.require(kind());
  }

  @ExportMessage
  boolean hasLanguage() {
    return true;
  }

  @ExportMessage
  Class<? extends TruffleLanguage<?>> getLanguage() {
    return CurrentHost.language();
  }

  @ExportMessage
  Object toDisplayString(boolean allowSideEffects) {
    return CurrentHost.display(value);
  }
}
