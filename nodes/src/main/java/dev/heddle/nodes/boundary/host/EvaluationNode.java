package dev.heddle.nodes.boundary.host;

import com.oracle.truffle.api.CallTarget;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.RootNode;
import dev.heddle.nodes.value.Host;

/** Runs a program for the host. */
final class EvaluationNode extends RootNode {
  private final Host host;
  private final CallTarget program;

  EvaluationNode(TruffleLanguage<?> language, Host host, CallTarget program) {
    super(language);
    this.host = host;
    this.program = program;
  }

  @Override
  public Object execute(VirtualFrame frame) {
    return run();
  }

  @TruffleBoundary
  private Object run() {
    return host.enter(program::call);
  }

  @Override
  public boolean isInternal() {
    return true;
  }

  @Override
  protected boolean isInstrumentable() {
    return false;
  }
}
