package dev.heddle.nodes.boundary.host;

import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.call.CallNode;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.Scalars;
import java.util.List;

/**
 * A call from the host. Its frame holds the callee, an empty call stack, and the arguments' array.
 */
final class HostCallNode extends ExpressionNode {
  @Child private CallNode call;

  HostCallNode(Span span, int count) {
    super(span);
    call = CallNode.withoutOperands(span, count, List.of());
  }

  @Override
  public Object execute(VirtualFrame frame) {
    Object[] given = frame.getArguments();
    return Scalars.withDefaultType(
        call.invoke(
            frame, given[FunctionCode.CALLEE], (Object[]) given[FunctionCode.FIRST_PARAMETER]));
  }

  @Override
  public boolean isInstrumentable() {
    return false;
  }
}
