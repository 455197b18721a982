package dev.heddle.nodes.tree.expression;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.library.array.NanCheck;
import dev.heddle.nodes.library.array.Products;
import dev.heddle.nodes.library.builtin.Interpretation;
import dev.heddle.nodes.library.builtin.LibraryForms;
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
  @TruffleBoundary
  public Object build(Object[] values) {
    Object extended =
        new LibraryForms<>(new Interpretation(context().fusion(), this))
            .multiply(values[0], values[1]);
    Object product =
        extended != null ? extended : Products.multiply(context().fusion(), values[0], values[1]);
    if (checksNans) {
      NanCheck.ofWhole(context().fusion(), "@", product, values);
    }
    return product;
  }
}
