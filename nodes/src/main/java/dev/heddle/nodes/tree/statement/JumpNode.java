package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.ControlFlowException;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.StatementNode;

/** {@code break} or {@code continue}. */
public final class JumpNode extends StatementNode {
  private final Jump jump;

  public JumpNode(Span span, boolean isBreak) {
    super(span);
    this.jump = new Jump(isBreak);
  }

  public boolean isBreak() {
    return jump.isBreak;
  }

  @Override
  public void execute(VirtualFrame frame) {
    throw jump;
  }

  /** Unwinds to the innermost loop. */
  static final class Jump extends ControlFlowException {
    private static final long serialVersionUID = 1;

    final boolean isBreak;

    Jump(boolean isBreak) {
      this.isBreak = isBreak;
    }
  }
}
