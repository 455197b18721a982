package dev.heddle.nodes.boundary.tools;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.TruffleObject;
import com.oracle.truffle.api.interop.UnknownIdentifierException;
import com.oracle.truffle.api.interop.UnsupportedMessageException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.nodes.value.CurrentHost;
import dev.heddle.nodes.value.MetaType;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.TupleValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row of a debugger's variable tree. Debuggers fetch every element of an interop array at once,
 * so an item has only members, and few.
 */
@ExportLibrary(InteropLibrary.class)
public abstract class VariableTreeItem implements TruffleObject, MetaType.Instance {
  final Inspection inspection;

  VariableTreeItem(Inspection inspection) {
    this.inspection = inspection;
  }

  abstract List<String> names();

  /** A value of the program, or another item. */
  abstract Object child(String name);

  /** The row's own text. */
  abstract String summary();

  boolean isWritable(String name) {
    return false;
  }

  /** Throws a {@link HeddleError} if the value does not fit. */
  void write(String name, Object value) {
    throw new UnsupportedOperationException(name);
  }

  @Override
  public @Nullable MetaType kind() {
    return null;
  }

  @ExportMessage
  final boolean hasLanguage() {
    return true;
  }

  @ExportMessage
  final Class<? extends TruffleLanguage<?>> getLanguage() {
    return CurrentHost.language();
  }

  @ExportMessage
  @TruffleBoundary
  final Object toDisplayString(boolean allowSideEffects) {
    return inspection.read(this::summary);
  }

  @ExportMessage
  @TruffleBoundary
  final boolean hasMetaObject() {
    return kind() != null;
  }

  @ExportMessage
  @TruffleBoundary
  final Object getMetaObject() throws UnsupportedMessageException {
    return MetaType.require(kind());
  }

  @ExportMessage
  final boolean hasMembers() {
    return true;
  }

  @ExportMessage
  @TruffleBoundary
  final Object getMembers(boolean includeInternal) {
    return new TupleValue(names().toArray());
  }

  @ExportMessage
  @TruffleBoundary
  final boolean isMemberReadable(String name) {
    return names().contains(name);
  }

  @ExportMessage
  @TruffleBoundary
  final boolean isMemberModifiable(String name) {
    return isMemberReadable(name) && isWritable(name);
  }

  @ExportMessage
  final boolean isMemberInsertable(String name) {
    return false;
  }

  @ExportMessage
  @TruffleBoundary
  final Object readMember(String name) throws UnknownIdentifierException {
    if (!isMemberReadable(name)) {
      throw UnknownIdentifierException.create(name);
    }
    return inspection.read(() -> inspection.show(child(name)));
  }

  @ExportMessage
  @TruffleBoundary
  final void writeMember(String name, Object value) throws UnknownIdentifierException {
    if (!isMemberModifiable(name)) {
      throw UnknownIdentifierException.create(name);
    }
    inspection.run(() -> {
      write(name, ValueTreeItem.unwrap(value));
      return None.VALUE;
    });
  }
}
