package dev.heddle.nodes.tree.expression;

import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.ExpressionNode;

/** A value that is written out. */
public final class ConstantNode extends ExpressionNode {
  private final Object value;

  public ConstantNode(Span span, Object value) {
    super(span);
    this.value = value;
  }

  public Object value() {
    return value;
  }

  @Override
  public Object execute(VirtualFrame frame) {
    return value;
  }
}
