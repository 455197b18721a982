package dev.heddle.nodes.tree;

import com.oracle.truffle.api.CallTarget;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.RootNode;
import dev.heddle.nodes.HeddleLanguage;
import dev.heddle.nodes.interop.Boundary;

/** Runs a program so that none of its launches outlasts it, nor any earlier one overlaps it. */
public final class EvaluationNode extends RootNode {
  private final CallTarget program;

  public EvaluationNode(HeddleLanguage language, CallTarget program) {
    super(language);
    this.program = program;
  }

  @Override
  public Object execute(VirtualFrame frame) {
    return run();
  }

  @TruffleBoundary
  private Object run() {
    return Boundary.enter(program::call);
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
