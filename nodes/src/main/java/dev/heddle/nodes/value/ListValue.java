package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.InvalidArrayIndexException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import com.oracle.truffle.api.utilities.TriState;
import dev.heddle.language.diagnostic.HeddleError;
import java.util.ArrayList;
import java.util.List;

/**
 * A growable list. Its references are not counted, so the arrays in it are left to the garbage
 * collector. It has a lock of its own, since Java reads it without the context's.
 */
@ExportLibrary(InteropLibrary.class)
public final class ListValue implements HeddleValue {
  private final List<Object> items = new ArrayList<>();

  @TruffleBoundary
  public ListValue(List<Object> first) {
    first.forEach(HeldStorages::pin);
    items.addAll(first);
  }

  @TruffleBoundary
  public synchronized int size() {
    return items.size();
  }

  @TruffleBoundary
  public synchronized Object get(int position) {
    return items.get(position);
  }

  @TruffleBoundary
  public synchronized void set(int position, Object item) {
    HeldStorages.pin(item);
    items.set(position, item);
  }

  @TruffleBoundary
  public synchronized void push(Object item) {
    HeldStorages.pin(item);
    items.add(item);
  }

  @TruffleBoundary
  public synchronized Object pop() {
    if (items.isEmpty()) {
      throw HeddleError.value("`pop` cannot take from an empty list");
    }
    return items.removeLast();
  }

  /** The items that it has now. */
  @TruffleBoundary
  public synchronized TupleValue frozen() {
    return new TupleValue(items.toArray());
  }

  @ExportMessage
  boolean hasArrayElements() {
    return true;
  }

  @ExportMessage
  long getArraySize() {
    return size();
  }

  @ExportMessage
  boolean isArrayElementReadable(long index) {
    return index >= 0 && index < size();
  }

  @ExportMessage
  @TruffleBoundary
  synchronized Object readArrayElement(long index) throws InvalidArrayIndexException {
    if (!isArrayElementReadable(index)) {
      throw InvalidArrayIndexException.create(index);
    }
    return items.get((int) index);
  }

  @ExportMessage
  TriState isIdenticalOrUndefined(Object other) {
    return other instanceof ListValue ? TriState.valueOf(equals(other)) : TriState.UNDEFINED;
  }

  @ExportMessage
  @TruffleBoundary
  int identityHashCode() {
    return hashCode();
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
