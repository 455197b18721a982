package dev.heddle.nodes.tree.expression;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.value.TupleValue;
import java.util.List;

/** {@code (a, b)}. */
public final class TupleNode extends CompositeNode {
  public TupleNode(Span span, List<ExpressionNode> elements) {
    super(span, elements);
  }

  @Override
  public Object build(Object[] values) {
    return new TupleValue(values);
  }
}
