package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.ReturnException;
import dev.heddle.nodes.tree.base.StatementNode;

/** {@code return}; also the last statement of a program, which gives its value. */
public final class ReturnNode extends StatementNode {
  private final boolean written;
  @Child private ExpressionNode value;

  /** Only one that is {@code written} in the source is a statement to tools. */
  public ReturnNode(Span span, ExpressionNode value, boolean written) {
    super(span);
    this.written = written;
    this.value = value;
  }

  public ExpressionNode value() {
    return value;
  }

  @Override
  public void execute(VirtualFrame frame) {
    throw new ReturnException(value.execute(frame));
  }

  @Override
  public boolean isInstrumentable() {
    return written;
  }
}
