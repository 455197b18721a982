package dev.heddle.nodes.tree.expression;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.value.Display;
import java.util.List;

/** An f-string. */
public final class FormatNode extends CompositeNode {
  private final List<String> formats;

  public FormatNode(Span span, List<ExpressionNode> pieces, List<String> formats) {
    super(span, pieces);
    this.formats = formats;
  }

  public List<String> formats() {
    return formats;
  }

  @Override
  @TruffleBoundary
  public Object build(Object[] values) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < values.length; i++) {
      text.append(Display.text(values[i], formats.get(i)));
    }
    return text.toString();
  }
}
