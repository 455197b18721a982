package dev.heddle.nodes.boundary.host;

import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.call.CallNode;
import dev.heddle.nodes.tree.expression.ConstantNode;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.Scalars;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A call from the host. Its frame holds the callee, an empty call stack, and the arguments' array.
 */
final class HostCallNode extends ExpressionNode {
  @Child private CallNode call;

  HostCallNode(Span span, int count) {
    super(span);
    // The operands are never evaluated: they only give the call its number of arguments.
    Supplier<ExpressionNode> operand = () -> new ConstantNode(span, None.VALUE);
    call =
        new CallNode(
            span, operand.get(), Stream.generate(operand).limit(count).toList(), List.of());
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
