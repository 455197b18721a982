package dev.heddle.nodes.value;

import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.InvalidArrayIndexException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.language.array.Storage;

/** A tuple. Nothing writes to its elements. */
@ExportLibrary(InteropLibrary.class)
public final class TupleValue implements HeddleValue {
  private final Object[] elements;
  private final Storage[] storages;

  public TupleValue(Object... elements) {
    this.elements = elements;
    storages = HeldStorages.ofParts(elements);
  }

  public Object[] elements() {
    return elements;
  }

  Storage[] storages() {
    return storages;
  }

  public static TupleValue ofLongs(long... values) {
    Object[] elements = new Object[values.length];
    for (int i = 0; i < values.length; i++) {
      elements[i] = values[i];
    }
    return new TupleValue(elements);
  }

  @ExportMessage
  boolean hasArrayElements() {
    return true;
  }

  @ExportMessage
  long getArraySize() {
    return elements.length;
  }

  @ExportMessage
  boolean isArrayElementReadable(long index) {
    return index >= 0 && index < elements.length;
  }

  @ExportMessage
  Object readArrayElement(long index) throws InvalidArrayIndexException {
    if (!isArrayElementReadable(index)) {
      throw InvalidArrayIndexException.create(index);
    }
    return elements[(int) index];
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
    return CurrentHost.display(this);
  }
}
