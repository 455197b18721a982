package dev.heddle.nodes.tree.coverage;

import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.nodes.tree.base.ExpressionNode;

/** Counts the outcomes of a condition. */
public final class BranchNode extends ExpressionNode {
  private final FileCounts.Branch branch;
  @Child private ExpressionNode condition;

  public BranchNode(FileCounts.Branch branch, ExpressionNode condition) {
    super(condition.span());
    this.branch = branch;
    this.condition = condition;
  }

  public FileCounts.Branch branch() {
    return branch;
  }

  public ExpressionNode condition() {
    return condition;
  }

  @Override
  public Object execute(VirtualFrame frame) {
    boolean holds = condition.test(frame);
    (holds ? branch.taken() : branch.notTaken()).add(1);
    return holds;
  }

  @Override
  public boolean isInstrumentable() {
    return false;
  }
}
