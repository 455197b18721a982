package dev.heddle.nodes.tree.expression;

import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.ExpressionNode;

/** {@code not}. */
public final class NotNode extends ExpressionNode {
  @Child private ExpressionNode operand;

  public NotNode(Span span, ExpressionNode operand) {
    super(span);
    this.operand = operand;
  }

  public ExpressionNode operand() {
    return operand;
  }

  @Override
  public Object execute(VirtualFrame frame) {
    return !operand.test(frame);
  }
}
