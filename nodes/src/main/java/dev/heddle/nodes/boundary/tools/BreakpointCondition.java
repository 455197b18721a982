package dev.heddle.nodes.boundary.tools;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.Truffle;
import com.oracle.truffle.api.frame.FrameInstance;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.NodeUtil;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.source.Source;
import dev.heddle.nodes.tree.base.HeddleRootNode;
import dev.heddle.nodes.tree.variable.WriteLocalNode;
import java.util.HashMap;
import java.util.Map;

/**
 * A breakpoint's condition, as a function that looks into its caller's frame. Truffle would parse
 * an inline one anew at every hit, and throw away the compiled kernel each time.
 */
public final class BreakpointCondition extends RootNode {
  private final Inspection inspection;
  private final Source source;
  private final Map<RootNode, ParsedCondition> byFunction = new HashMap<>();

  /** Only a condition that assigns has to take the frame out of compiled code. */
  private record ParsedCondition(HeddleRootNode snippet, FrameInstance.FrameAccess access) {}

  public BreakpointCondition(Inspection inspection, Source source) {
    super(inspection.context().language());
    this.inspection = inspection;
    this.source = Source.newBuilder(source).content(withoutJavaScript(source)).build();
  }

  /** By the name that Truffle's debugger gives it. */
  public static boolean isOne(Source source) {
    return source.getName().equals("breakpoint condition");
  }

  /** DevTools wraps conditions and logpoints in a little JavaScript. */
  private static String withoutJavaScript(Source source) {
    return source
        .getCharacters()
        .toString()
        .replaceFirst("\\s*//# sourceURL=\\S*\\s*$", "")
        .replaceFirst("(?s)^/\\*\\* DEVTOOLS_LOGPOINT \\*/ console\\.log(.*)", "print$1; false");
  }

  @Override
  public Object execute(VirtualFrame frame) {
    return test();
  }

  @TruffleBoundary
  private Object test() {
    FrameInstance caller = Truffle.getRuntime().iterateFrames(frame -> frame, 1);
    Node location = caller.getCallNode();
    ParsedCondition code = byFunction.computeIfAbsent(location.getRootNode(), this::build);
    return inspection.show(
        SnippetNode.run(inspection, code.snippet, location, caller.getFrame(code.access)));
  }

  private ParsedCondition build(RootNode function) {
    HeddleRootNode snippet = inspection.snippet(source, function);
    return new ParsedCondition(
        snippet,
        NodeUtil.findFirstNodeInstance(snippet, WriteLocalNode.class) == null
            ? FrameInstance.FrameAccess.READ_ONLY
            : FrameInstance.FrameAccess.READ_WRITE);
  }

  @Override
  protected boolean isInstrumentable() {
    return false;
  }
}
