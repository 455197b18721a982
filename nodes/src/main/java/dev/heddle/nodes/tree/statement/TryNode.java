package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.exception.AbstractTruffleException;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.interop.ExceptionType;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.UnsupportedMessageException;
import com.oracle.truffle.api.nodes.ControlFlowException;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.runtime.trace.Trace;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.base.TargetNode;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.RecordValue;
import java.util.List;

/**
 * {@code try} and {@code catch}. It waits for launches on the way in and out, so that it catches
 * just its own.
 */
public final class TryNode extends StatementNode {
  private static final List<String> ERROR_FIELDS = List.of("message");

  @Child private StatementNode body;
  @Child private TargetNode error;
  @Child private StatementNode handler;

  public TryNode(Span span, StatementNode body, TargetNode error, StatementNode handler) {
    super(span);
    this.body = body;
    this.error = error;
    this.handler = handler;
  }

  public StatementNode body() {
    return body;
  }

  @Override
  public void execute(VirtualFrame frame) {
    finishLaunches();
    try {
      countInTrace(1);
      try {
        body.execute(frame);
      } catch (ControlFlowException jump) {
        finishLaunches();
        throw jump;
      } finally {
        countInTrace(-1);
      }
      finishLaunches();
    } catch (AbstractTruffleException failure) {
      error.executeAssign(frame, new RecordValue(ERROR_FIELDS, new Object[] {message(failure)}));
      handler.execute(frame);
    }
  }

  @TruffleBoundary
  private void countInTrace(int change) {
    Trace trace = context().state().trace();
    if (trace != null) {
      trace.addTries(change);
    }
  }

  @TruffleBoundary
  private void finishLaunches() {
    try {
      context().launches().finish();
    } catch (HeddleError failed) {
      throw fail(failed);
    }
  }

  /** Throws on what is not an error, such as an interrupt. */
  @TruffleBoundary
  private String message(AbstractTruffleException failure) {
    InteropLibrary interop = InteropLibrary.getUncached();
    try {
      ExceptionType type = interop.getExceptionType(failure);
      if (type == ExceptionType.INTERRUPT || type == ExceptionType.EXIT) {
        throw failure;
      }
      context().state().checkOpen();
      finishLaunches();
      return interop.asString(
          interop.hasExceptionMessage(failure)
              ? interop.getExceptionMessage(failure)
              : interop.toDisplayString(failure));
    } catch (HeddleException earlier) {
      // A launch that was still queued has failed, and so came first.
      return earlier.error().sentence();
    } catch (HeddleError closed) {
      throw fail(closed);
    } catch (UnsupportedMessageException e) {
      throw new IllegalStateException("every Truffle exception has a type", e);
    }
  }
}
