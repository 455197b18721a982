package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.MaterializedFrame;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.LoopNode;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.RepeatingNode;
import com.oracle.truffle.api.profiles.BranchProfile;
import dev.heddle.nodes.runtime.References;
import dev.heddle.nodes.tree.base.HeatNode;
import dev.heddle.nodes.tree.base.ReclaimNode;
import dev.heddle.nodes.tree.base.StatementNode;

/**
 * One iteration of a loop. Truffle counts the iterations, and compiles a hot loop while it runs.
 */
abstract class IterationNode extends Node implements RepeatingNode {
  private final BranchProfile jumped = BranchProfile.create();
  private final BranchProfile traced = BranchProfile.create();
  @Child private StatementNode body;
  @Child private ReclaimNode reclaim;
  @Child private HeatNode heat;

  IterationNode(StatementNode body, References references, HeatNode heat) {
    this.heat = heat;
    reclaim = new ReclaimNode(references);
    this.body = body;
  }

  final StatementNode body() {
    return body;
  }

  /** Runs {@code loop}, whose iteration this is. {@code sequence} is none for a {@code while}. */
  final void run(StatementNode statement, LoopNode loop, VirtualFrame frame, Object sequence) {
    if (heat.isTraced()) {
      traced.enter();
      runTraced(statement, loop, frame.materialize(), sequence);
    } else {
      run(loop, frame);
    }
  }

  @TruffleBoundary
  private void runTraced(
      StatementNode statement, LoopNode loop, MaterializedFrame frame, Object sequence) {
    TracedLoops.run(statement, frame, sequence, () -> run(loop, frame));
  }

  private void run(LoopNode loop, VirtualFrame frame) {
    long began = heat.begin();
    try {
      loop.execute(frame);
    } finally {
      heat.end(began);
    }
  }

  /** Prepares an iteration, or says that there is none. */
  abstract boolean advance(VirtualFrame frame);

  @Override
  public final boolean executeRepeating(VirtualFrame frame) {
    int mark = reclaim.mark();
    if (!heat.goesOn(frame, this) || !advance(frame)) {
      return false;
    }
    // The condition's temporaries, and the loop variable's last value.
    reclaim.execute(mark);
    try {
      body.execute(frame);
      return true;
    } catch (JumpNode.Jump jump) {
      jumped.enter();
      reclaim.execute(mark);
      return !jump.isBreak;
    }
  }
}
