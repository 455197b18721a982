package dev.heddle.nodes.tree.expression;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.library.array.Products;
import dev.heddle.nodes.tree.base.ExpressionNode;
import java.util.List;

/** {@code a @ b}. */
public final class MatrixProductNode extends CompositeNode {
  public MatrixProductNode(Span span, ExpressionNode left, ExpressionNode right) {
    super(span, List.of(left, right));
  }

  @Override
  public Object build(Object[] values) {
    return Products.dot(context().fusion(), "@", values[0], values[1]);
  }
}
