package dev.heddle.nodes.boundary.tools;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.MaterializedFrame;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.ExecutableNode;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.source.Source;
import dev.heddle.nodes.tree.base.HeddleRootNode;

/** Code that was typed at a pause. */
public final class DebuggerExpression extends ExecutableNode {
  private final Inspection inspection;
  private final Node location;
  private final HeddleRootNode snippet;

  public static ExecutableNode of(Inspection inspection, Source source, Node paused) {
    return new DebuggerExpression(inspection, source, paused);
  }

  private DebuggerExpression(Inspection inspection, Source source, Node paused) {
    super(inspection.context().language());
    this.inspection = inspection;
    location = paused;
    snippet = inspection.snippet(source, paused.getRootNode());
  }

  @Override
  public Object execute(VirtualFrame frame) {
    return run(frame.materialize());
  }

  @TruffleBoundary
  private Object run(MaterializedFrame frame) {
    Object result = SnippetNode.run(inspection, snippet, location, frame);
    return isEditedFraction(result)
        ? ValueTreeItem.whole(inspection, result)
        : inspection.show(result);
  }

  /**
   * DevTools edits a variable by evaluating the text with {@code Runtime.evaluate}, and sending the
   * result back. GraalVM's inspector refuses a JSON number with a fraction, but takes an object.
   */
  private static boolean isEditedFraction(Object value) {
    return value instanceof Number number
        && number.doubleValue() != (double) number.longValue()
        && StackWalker.getInstance()
            .walk(
                calls -> calls.anyMatch(call -> call.getClassName().contains("InspectorRuntime")));
  }
}
