package dev.heddle.nodes.tree.expression;

import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.profiles.CountingConditionProfile;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.ExpressionNode;

/** {@code and} and {@code or}. */
public final class LogicalNode extends ExpressionNode {
  private final CountingConditionProfile profile = CountingConditionProfile.create();
  private final boolean isAnd;
  @Child private ExpressionNode left;
  @Child private ExpressionNode right;

  public LogicalNode(Span span, boolean isAnd, ExpressionNode left, ExpressionNode right) {
    super(span);
    this.isAnd = isAnd;
    this.left = left;
    this.right = right;
  }

  public boolean isAnd() {
    return isAnd;
  }

  public ExpressionNode left() {
    return left;
  }

  public ExpressionNode right() {
    return right;
  }

  @Override
  public Object execute(VirtualFrame frame) {
    return profile.profile(left.test(frame) == isAnd) ? right.test(frame) : !isAnd;
  }
}
