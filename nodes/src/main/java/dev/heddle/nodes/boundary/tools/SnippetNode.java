package dev.heddle.nodes.boundary.tools;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.Frame;
import com.oracle.truffle.api.frame.MaterializedFrame;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.nodes.execution.debugger.LaunchingStack;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.HeddleRootNode;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.Scalars;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The body of code that was typed at a pause, or of a breakpoint's condition. It works on copies of
 * the paused frame's locals, and then sets the variables that it changed.
 */
final class SnippetNode extends ExpressionNode {
  private final Inspection inspection;
  private final List<String> names;
  @Child private ExpressionNode body;

  /** {@code names} are those of its frame's slots. */
  SnippetNode(Inspection inspection, List<String> names, ExpressionNode body) {
    super(body.span());
    this.inspection = inspection;
    this.names = names;
    this.body = body;
  }

  /** Runs {@code snippet}, a root around one of these, in a frame paused at {@code location}. */
  static Object run(Inspection inspection, HeddleRootNode snippet, Node location, Frame frame) {
    LocalScope locals =
        new LocalScope(
            inspection,
            (HeddleRootNode) location.getRootNode(),
            LaunchingStack.original(frame),
            null);
    // The locals stand where a function has its closure; the call stack follows.
    return inspection.run(() -> snippet.getCallTarget().call(location, locals, CallStack.EMPTY));
  }

  @Override
  public Object execute(VirtualFrame frame) {
    LocalScope locals = (LocalScope) frame.getArguments()[FunctionCode.CALLEE];
    @Nullable Object[] before = load(locals, frame.materialize());
    Object result = body.execute(frame);
    store(locals, frame.materialize(), before);
    return result;
  }

  @TruffleBoundary
  private @Nullable Object[] load(LocalScope locals, MaterializedFrame frame) {
    @Nullable Object[] values = new Object[names.size()];
    for (int slot = 0; slot < values.length; slot++) {
      String name = names.get(slot);
      values[slot] = name.isEmpty() ? null : owner(locals, name).get(name);
      frame.setObject(slot, values[slot]);
    }
    return values;
  }

  @TruffleBoundary
  private void store(LocalScope locals, MaterializedFrame frame, @Nullable Object[] before) {
    for (int slot = 0; slot < before.length; slot++) {
      String name = names.get(slot);
      Object value = frame.getValue(slot);
      if (!name.isEmpty() && value != null && !value.equals(before[slot])) {
        owner(locals, name).set(name, Scalars.withDefaultType(value));
      }
    }
  }

  private DebuggerScope owner(LocalScope locals, String name) {
    return locals.declares(name)
        ? locals
        : new GlobalScope(inspection, ((HeddleRootNode) getRootNode()).globals(), name);
  }

  @Override
  public boolean isInstrumentable() {
    return false;
  }
}
