package dev.heddle.nodes.tree.expression;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.library.array.ComplexArrays;
import dev.heddle.nodes.tree.base.ExpressionNode;
import java.util.List;

/** {@code [a, b]}. Nested brackets are one node, so that literals adapt across the rows. */
public final class ArrayLiteralNode extends CompositeNode {
  private final long[] shape;

  public ArrayLiteralNode(Span span, long[] shape, List<ExpressionNode> leaves) {
    super(span, leaves);
    this.shape = shape;
  }

  /** Of the brackets; leaves that are arrays add their own axes. */
  public long[] shape() {
    return shape.clone();
  }

  @Override
  public Object build(Object[] values) {
    return ComplexArrays.literal(context().fusion(), shape, values);
  }
}
