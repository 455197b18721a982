package dev.heddle.nodes.boundary.host;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.interop.ArityException;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.TruffleObject;
import com.oracle.truffle.api.interop.UnknownIdentifierException;
import com.oracle.truffle.api.interop.UnsupportedMessageException;
import com.oracle.truffle.api.interop.UnsupportedTypeException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.nodes.boundary.results.JavaRequest;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.value.CurrentHost;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import java.util.Objects;

/** The main program's globals, for the host to read and set. */
@ExportLibrary(InteropLibrary.class)
public final class Bindings implements TruffleObject {
  private final HostBoundary boundary;
  private final Globals globals;

  public Bindings(HostBoundary boundary, Globals globals) {
    this.boundary = boundary;
    this.globals = globals;
  }

  @ExportMessage(name = "isScope")
  @ExportMessage(name = "hasLanguage")
  @ExportMessage(name = "hasMembers")
  boolean isScope() {
    return true;
  }

  @ExportMessage
  Class<? extends TruffleLanguage<?>> getLanguage() {
    return CurrentHost.language();
  }

  @ExportMessage
  Object toDisplayString(boolean allowSideEffects) {
    return "global";
  }

  @ExportMessage
  @TruffleBoundary
  Object getMembers(boolean includeInternal) {
    return boundary.locked(
        () -> new TupleValue(globals.defined().stream().map(Global::name).toArray()));
  }

  /** Also true of a const, since only a write that fails can say why. */
  @ExportMessage(name = "isMemberReadable")
  @ExportMessage(name = "isMemberModifiable")
  @TruffleBoundary
  boolean isDefined(String name) {
    return boundary.locked(() -> globals.cell(name).isDefined());
  }

  @ExportMessage
  boolean isMemberInsertable(String name) {
    return !isDefined(name);
  }

  @ExportMessage
  @TruffleBoundary
  Object readMember(String name) throws UnknownIdentifierException {
    if (!isDefined(name)) {
      throw UnknownIdentifierException.create(name);
    }
    return boundary.enter(
        () -> Scalars.withDefaultType(Objects.requireNonNull(globals.cell(name).get())));
  }

  @ExportMessage
  @TruffleBoundary
  void writeMember(String name, Object value) {
    boundary.enter(() -> {
      globals.cell(name).set(boundary.incoming().of(value));
      return None.VALUE;
    });
  }

  @ExportMessage
  @TruffleBoundary
  boolean isMemberInvocable(String name) {
    return JavaRequest.MEMBER.equals(name)
        || (isDefined(name) && InteropLibrary.getUncached().isExecutable(valueOf(name)));
  }

  @ExportMessage
  @TruffleBoundary
  Object invokeMember(String name, Object[] arguments)
      throws UnknownIdentifierException,
          UnsupportedMessageException,
          UnsupportedTypeException,
          ArityException {
    Object served =
        JavaRequest.MEMBER.equals(name) && arguments.length == 2
            ? boundary.serve(arguments[0], arguments[1])
            : null;
    return served != null
        ? served
        : InteropLibrary.getUncached().execute(readMember(name), arguments);
  }

  private Object valueOf(String name) {
    return boundary.locked(() -> Objects.requireNonNull(globals.cell(name).get()));
  }
}
