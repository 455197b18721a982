package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.interop.ArityException;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.UnknownIdentifierException;
import com.oracle.truffle.api.interop.UnsupportedMessageException;
import com.oracle.truffle.api.interop.UnsupportedTypeException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.language.array.Storage;
import java.util.List;

/**
 * A record, or a table: a record of columns of one length, which also has rows. Those made by one
 * expression share their list of names.
 */
@ExportLibrary(InteropLibrary.class)
public final class RecordValue implements HeddleValue {
  private final List<String> names;
  private final Object[] values;
  private final Storage[] storages;

  private final boolean isTable;

  public RecordValue(List<String> names, Object[] values) {
    this(names, values, false);
  }

  public RecordValue(List<String> names, Object[] values, boolean isTable) {
    this.isTable = isTable;
    this.names = names;
    this.values = values;
    storages = HeldStorages.ofParts(values);
  }

  public List<String> names() {
    return names;
  }

  public Object[] values() {
    return values;
  }

  public boolean isTable() {
    return isTable;
  }

  /** One of the same kind and names. */
  public RecordValue with(Object[] others) {
    return new RecordValue(names, others, isTable);
  }

  @TruffleBoundary
  public Object field(String name) {
    int index = names.indexOf(name);
    if (index < 0) {
      throw ValueKinds.noMember(ValueKinds.of(this), name, names);
    }
    return values[index];
  }

  Storage[] storages() {
    return storages;
  }

  @ExportMessage
  boolean hasMembers() {
    return true;
  }

  @ExportMessage
  @TruffleBoundary
  Object getMembers(boolean includeInternal) {
    return new TupleValue(names.toArray());
  }

  @ExportMessage
  @TruffleBoundary
  boolean isMemberReadable(String member) {
    return names.contains(member);
  }

  @ExportMessage
  @TruffleBoundary
  Object readMember(String member) throws UnknownIdentifierException {
    if (!isMemberReadable(member)) {
      throw UnknownIdentifierException.create(member);
    }
    return values[names.indexOf(member)];
  }

  @ExportMessage
  @TruffleBoundary
  boolean isMemberInvocable(String member) {
    return isMemberReadable(member)
        && InteropLibrary.getUncached().isExecutable(values[names.indexOf(member)]);
  }

  @ExportMessage
  @TruffleBoundary
  Object invokeMember(String member, Object[] arguments)
      throws UnknownIdentifierException,
          UnsupportedMessageException,
          UnsupportedTypeException,
          ArityException {
    return InteropLibrary.getUncached().execute(readMember(member), arguments);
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
