package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.profiles.CountingConditionProfile;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.StatementNode;

/** {@code if} and {@code else}. */
public final class IfNode extends StatementNode {
  private final CountingConditionProfile profile = CountingConditionProfile.create();
  @Child private ExpressionNode condition;
  @Child private StatementNode then;
  @Child private StatementNode otherwise;

  public IfNode(Span span, ExpressionNode condition, StatementNode then, StatementNode otherwise) {
    super(span);
    this.condition = condition;
    this.then = then;
    this.otherwise = otherwise;
  }

  public ExpressionNode condition() {
    return condition;
  }

  public StatementNode then() {
    return then;
  }

  public StatementNode otherwise() {
    return otherwise;
  }

  @Override
  public void execute(VirtualFrame frame) {
    if (profile.profile(condition.test(frame))) {
      then.execute(frame);
    } else {
      otherwise.execute(frame);
    }
  }
}
