package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.RepeatingNode;
import com.oracle.truffle.api.profiles.BranchProfile;
import dev.heddle.nodes.tree.base.StatementNode;

/**
 * One iteration of a loop. Truffle counts the iterations, and compiles a hot loop while it runs.
 */
abstract class IterationNode extends Node implements RepeatingNode {
  private final BranchProfile jumped = BranchProfile.create();
  @Child private StatementNode body;

  IterationNode(StatementNode body) {
    this.body = body;
  }

  final StatementNode body() {
    return body;
  }

  /** Prepares an iteration, or says that there is none. */
  abstract boolean advance(VirtualFrame frame);

  @Override
  public final boolean executeRepeating(VirtualFrame frame) {
    if (!advance(frame)) {
      return false;
    }
    try {
      body.execute(frame);
      return true;
    } catch (JumpNode.Jump jump) {
      jumped.enter();
      return !jump.isBreak;
    }
  }
}
