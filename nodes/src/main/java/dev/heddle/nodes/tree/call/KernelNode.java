package dev.heddle.nodes.tree.call;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.KernelCode;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.LaunchRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a kernel value. */
public final class KernelNode extends ExpressionNode {
  private final KernelCode code;
  @Child private ExpressionNode binder;
  @Child private ExpressionNode body;
  @Child private @Nullable ExpressionNode group;

  public KernelNode(
      Span span,
      KernelCode code,
      ClosureNode binder,
      ClosureNode body,
      @Nullable ExpressionNode group) {
    super(span);
    this.code = code;
    this.binder = binder;
    this.body = body;
    this.group = group;
    BodyNode.of(binder.code()).setRole(BodyNode.Role.BINDER);
    BodyNode.of(body.code()).setRole(BodyNode.Role.WORK_ITEM);
    if (code.isElementKernel()) {
      BodyNode.of(binder.code()).parameters().forEach(ParameterNode::takeByElement);
    }
  }

  @Override
  public Object execute(VirtualFrame frame) {
    return create(
        (Closure) binder.execute(frame),
        (Closure) body.execute(frame),
        group == null ? null : group.execute(frame));
  }

  @TruffleBoundary
  private KernelValue create(Closure binding, Closure workItem, @Nullable Object groupSize) {
    try {
      return new KernelValue(
          code,
          binding,
          workItem,
          groupSize == null ? List.of() : LaunchRange.group(code, groupSize),
          null);
    } catch (HeddleError error) {
      throw fail(group == null ? error : error.at(group.span()));
    }
  }
}
