package dev.heddle.nodes.tree.expression;

import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.ExpressionNode;
import java.util.List;

/** An expression that evaluates its parts in order, and builds one value from them. */
public abstract class CompositeNode extends ExpressionNode {
  @Children private final ExpressionNode[] parts;

  CompositeNode(Span span, List<ExpressionNode> parts) {
    super(span);
    this.parts = parts.toArray(ExpressionNode[]::new);
  }

  public final List<ExpressionNode> parts() {
    return List.of(parts);
  }

  public abstract Object build(Object[] values);

  @Override
  public final Object execute(VirtualFrame frame) {
    Object[] values = evaluateAll(parts, frame);
    try {
      return build(values);
    } catch (HeddleError error) {
      throw fail(error);
    }
  }
}
