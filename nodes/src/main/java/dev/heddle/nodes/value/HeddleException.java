package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.exception.AbstractTruffleException;
import com.oracle.truffle.api.interop.ExceptionType;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.UnknownIdentifierException;
import com.oracle.truffle.api.interop.UnsupportedMessageException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.source.SourceSection;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import org.jspecify.annotations.Nullable;

/** A {@link HeddleError} on its way through Truffle. Its member {@code report} is the full text. */
@ExportLibrary(InteropLibrary.class)
public final class HeddleException extends AbstractTruffleException {
  private static final long serialVersionUID = 1;
  private static final int TRACE_LIMIT = 200;
  private static final String REPORT = "report";

  private final HeddleError error;
  private final transient Host host;

  @TruffleBoundary
  public HeddleException(HeddleError error, @Nullable Node location) {
    super(error.sentence(), null, TRACE_LIMIT, location);
    this.error = error;
    this.host = CurrentHost.get();
  }

  /** Runs an action that has no node of its own. */
  public static void raising(Runnable action) {
    try {
      action.run();
    } catch (HeddleError error) {
      throw new HeddleException(error, null);
    }
  }

  public HeddleError error() {
    return error;
  }

  @ExportMessage
  ExceptionType getExceptionType() {
    return error.kind() == HeddleError.Kind.SYNTAX
        ? ExceptionType.PARSE_ERROR
        : ExceptionType.RUNTIME_ERROR;
  }

  @ExportMessage
  boolean hasSourceLocation() {
    return error.span() != null;
  }

  @ExportMessage(name = "getSourceLocation")
  @TruffleBoundary
  SourceSection section() throws UnsupportedMessageException {
    Span span = error.span();
    if (span == null) {
      throw UnsupportedMessageException.create();
    }
    return host.sectionOf(span);
  }

  @ExportMessage
  boolean hasMembers() {
    return true;
  }

  @ExportMessage
  Object getMembers(boolean includeInternal) {
    return new TupleValue(REPORT);
  }

  @ExportMessage
  boolean isMemberReadable(String member) {
    return REPORT.equals(member);
  }

  @ExportMessage
  @TruffleBoundary
  Object readMember(String member) throws UnknownIdentifierException {
    if (!isMemberReadable(member)) {
      throw UnknownIdentifierException.create(member);
    }
    return error.report();
  }
}
