package dev.heddle.nodes.tree.variable;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.TargetNode;
import dev.heddle.nodes.value.ValueKinds;

/** The target of {@code r.x += v}. It is reached only if the member is not an array. */
public final class WriteMemberNode extends TargetNode {
  private final String name;

  public WriteMemberNode(Span span, String name) {
    super(span);
    this.name = name;
  }

  public HeddleError refusal() {
    return ValueKinds.immutable(name);
  }

  @Override
  public void executeAssign(VirtualFrame frame, Object value) {
    CompilerDirectives.transferToInterpreter();
    throw fail(refusal());
  }
}
