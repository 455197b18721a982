package dev.heddle.nodes.tree.expression;

import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.profiles.CountingConditionProfile;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.ExpressionNode;

/** {@code c ? a : b}. */
public final class ConditionalNode extends ExpressionNode {
  private final CountingConditionProfile profile = CountingConditionProfile.create();
  @Child private ExpressionNode condition;
  @Child private ExpressionNode then;
  @Child private ExpressionNode otherwise;

  public ConditionalNode(
      Span span, ExpressionNode condition, ExpressionNode then, ExpressionNode otherwise) {
    super(span);
    this.condition = condition;
    this.then = then;
    this.otherwise = otherwise;
  }

  public ExpressionNode condition() {
    return condition;
  }

  public ExpressionNode then() {
    return then;
  }

  public ExpressionNode otherwise() {
    return otherwise;
  }

  @Override
  public Object execute(VirtualFrame frame) {
    return profile.profile(condition.test(frame)) ? then.execute(frame) : otherwise.execute(frame);
  }
}
