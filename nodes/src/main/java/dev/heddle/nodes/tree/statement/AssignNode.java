package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.base.TargetNode;

/** {@code target = value}; also {@code const}, {@code fn} and {@code kernel}. */
public final class AssignNode extends StatementNode {
  @Child private TargetNode target;
  @Child private ExpressionNode value;

  public AssignNode(Span span, TargetNode target, ExpressionNode value) {
    super(span);
    this.target = target;
    this.value = value;
  }

  public TargetNode target() {
    return target;
  }

  public ExpressionNode value() {
    return value;
  }

  @Override
  public void execute(VirtualFrame frame) {
    target.executeAssign(frame, before(value.execute(frame), target));
  }
}
