package dev.heddle.nodes.expression;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.library.Products;
import dev.heddle.nodes.tree.ExpressionNode;
import java.util.List;

/** {@code a @ b}. */
public final class MatrixProductNode extends CompositeNode {
  public MatrixProductNode(Span span, ExpressionNode left, ExpressionNode right) {
    super(span, List.of(left, right));
  }

  @Override
  Object build(Object[] values) {
    return Products.dot("@", values[0], values[1]);
  }
}
