package dev.heddle.nodes.tree.base;

import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.Span;

/** The left side of an assignment. */
public abstract class TargetNode extends HeddleNode {
  protected TargetNode(Span span) {
    super(span);
  }

  public abstract void executeAssign(VirtualFrame frame, Object value);
}
