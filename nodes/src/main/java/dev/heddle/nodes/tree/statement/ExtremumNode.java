package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.library.array.Elementwise;
import dev.heddle.nodes.library.builtin.Builtins;
import dev.heddle.nodes.library.fusion.Deferred;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.base.TargetNode;
import dev.heddle.nodes.tree.call.CallNode;
import dev.heddle.nodes.tree.index.IndexNode;
import dev.heddle.nodes.value.ArrayValue;

/**
 * {@code a[j] = min(a[j], v)}, or {@code max}, with the same text for both elements. It is an
 * ordinary assignment unless {@code a} is a kernel's {@code min} or {@code max} argument.
 */
public final class ExtremumNode extends StatementNode {
  @Child private TargetNode target;
  @Child private ExpressionNode call;

  public ExtremumNode(Span span, TargetNode target, CallNode call) {
    super(span);
    this.target = target;
    this.call = call;
  }

  public TargetNode target() {
    return target;
  }

  public CallNode call() {
    return (CallNode) unwrap(call);
  }

  /** The call's first argument. */
  public IndexNode element() {
    return (IndexNode) unwrap(call().argument(0));
  }

  @Override
  public void execute(VirtualFrame frame) {
    Object callee = call().callee().execute(frame);
    Object container = element().target().execute(frame);
    if (container instanceof ArrayValue array && array.accumulation() != null) {
      ArrayValue place = element().place(frame, container);
      Object value = call().argument(1).execute(frame);
      try {
        Elementwise.update(context().fusion(), place, array.accumulation().combiner(), value);
      } catch (HeddleError error) {
        throw fail(error);
      }
    } else {
      Object old = element().read(frame, container);
      Object value = call().argument(1).execute(frame);
      Object[] arguments = {
        old, value instanceof Deferred && !Builtins.fuses(callee) ? computed(value) : value
      };
      target.executeAssign(frame, before(call().invoke(frame, callee, arguments), target));
    }
  }
}
