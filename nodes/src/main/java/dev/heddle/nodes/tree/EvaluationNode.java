package dev.heddle.nodes.tree;

import com.oracle.truffle.api.CallTarget;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.DirectCallNode;
import com.oracle.truffle.api.nodes.RootNode;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.HeddleContext;
import dev.heddle.nodes.HeddleLanguage;
import dev.heddle.nodes.runtime.HeddleException;

/** Runs a program so that none of its launches outlasts it, nor any earlier one overlaps it. */
public final class EvaluationNode extends RootNode {
  @Child private DirectCallNode program;

  public EvaluationNode(HeddleLanguage language, CallTarget program) {
    super(language);
    this.program = DirectCallNode.create(program);
  }

  @Override
  public Object execute(VirtualFrame frame) {
    finish();
    try {
      HeddleContext context = HeddleContext.get(this);
      return context.hasMemoryCap() ? context.capped(program.getCallTarget()) : program.call();
    } catch (HeddleError error) {
      throw new HeddleException(error, null);
    } finally {
      // If a launch has failed, its error came first, and replaces a later one.
      finish();
    }
  }

  @TruffleBoundary
  private void finish() {
    try {
      HeddleContext.get(this).launcher().finish();
    } catch (HeddleError error) {
      throw new HeddleException(error, null);
    }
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
