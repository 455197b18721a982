package dev.heddle.nodes.boundary.tools;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.RootCallTarget;
import com.oracle.truffle.api.Truffle;
import com.oracle.truffle.api.frame.MaterializedFrame;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.source.Source;
import dev.heddle.nodes.execution.debugger.DebuggerSupport;
import dev.heddle.nodes.execution.debugger.LaunchingStack;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.tree.base.HeddleRootNode;
import dev.heddle.nodes.tree.base.NodeContext;
import dev.heddle.nodes.tree.base.ToolView;
import dev.heddle.nodes.tree.build.TreeFactory;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What debuggers see of one context, and the code that they run in it. */
public final class Inspection implements ToolView {
  private final NodeContext context;
  private final DebuggerSupport debugger;
  private final TreeFactory trees;
  private final Globals globals;

  /** {@code globals} are the main program's. */
  public Inspection(
      NodeContext context, DebuggerSupport debugger, TreeFactory trees, Globals globals) {
    this.context = context;
    this.debugger = debugger;
    this.trees = trees;
    this.globals = globals;
  }

  /** The locals of the function that {@code node} is in; an imported file's globals follow. */
  @Override
  @TruffleBoundary
  public Object scope(Node node, @Nullable MaterializedFrame frame) {
    HeddleRootNode root = (HeddleRootNode) node.getRootNode();
    return new LocalScope(
        this,
        root,
        frame == null ? null : LaunchingStack.original(frame),
        root.globals().equals(globals)
            ? null
            : new GlobalScope(this, root.globals(), root.span().source().name()));
  }

  /** The main program's globals, for a debugger that has paused it; null for anyone else. */
  public @Nullable Object pausedGlobals() {
    RootCallTarget running =
        debugger.isAttached()
            ? Truffle.getRuntime().iterateFrames(frame -> (RootCallTarget) frame.getCallTarget())
            : null;
    return running != null && running.getRootNode() instanceof HeddleRootNode
        ? new GlobalScope(this, globals, "global")
        : null;
  }

  @Override
  public Object show(Object value) {
    return ValueTreeItem.show(this, value);
  }

  @Override
  public Object unwrap(Object shown) {
    return ValueTreeItem.unwrap(shown);
  }

  /** A root around a {@link SnippetNode}, to run in a frame of {@code paused}. */
  HeddleRootNode snippet(Source source, RootNode paused) {
    HeddleRootNode function = trees.snippet(source, (HeddleRootNode) paused);
    return new HeddleRootNode(
        context,
        source.getName(),
        function.locals(),
        function.constants(),
        new SnippetNode(this, function.locals(), function.body()));
  }

  /** Does something for the debugger. */
  <T> T run(Supplier<T> action) {
    return debugger.inspect(action);
  }

  /** The same for what only reads, which a derivative must not take for the program's doing. */
  <T> T read(Supplier<T> action) {
    return run(() -> context.state().under(null, action));
  }

  NodeContext context() {
    return context;
  }
}
