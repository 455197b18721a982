package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.StatementNode;

/** An expression as a statement. */
public final class EvaluateNode extends StatementNode {
  @Child private ExpressionNode expression;

  public EvaluateNode(Span span, ExpressionNode expression) {
    super(span);
    this.expression = expression;
  }

  public ExpressionNode expression() {
    return expression;
  }

  @Override
  public void execute(VirtualFrame frame) {
    expression.execute(frame);
  }
}
