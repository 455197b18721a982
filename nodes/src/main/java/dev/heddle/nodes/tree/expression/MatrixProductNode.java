package dev.heddle.nodes.tree.expression;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.library.array.NanCheck;
import dev.heddle.nodes.library.array.Products;
import dev.heddle.nodes.tree.base.ExpressionNode;
import java.util.List;

/** {@code a @ b}. */
public final class MatrixProductNode extends CompositeNode {
  private final boolean checksNans;

  public MatrixProductNode(
      Span span, ExpressionNode left, ExpressionNode right, boolean checksNans) {
    super(span, List.of(left, right));
    this.checksNans = checksNans;
  }

  @Override
  public Object build(Object[] values) {
    Object product = Products.multiply(context().fusion(), values[0], values[1]);
    if (checksNans) {
      NanCheck.ofWhole(context().fusion(), "@", product, values);
    }
    return product;
  }
}
