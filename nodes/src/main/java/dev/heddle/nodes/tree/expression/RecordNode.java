package dev.heddle.nodes.tree.expression;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.NameList;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.value.RecordValue;
import java.util.List;

/** <code>{name: value}</code>. */
public final class RecordNode extends CompositeNode {
  private final List<String> names;

  public RecordNode(Span span, List<String> names, List<ExpressionNode> values) {
    super(span, values);
    this.names = NameList.of(names);
  }

  public List<String> names() {
    return names;
  }

  @Override
  public Object build(Object[] values) {
    return new RecordValue(names, values);
  }
}
