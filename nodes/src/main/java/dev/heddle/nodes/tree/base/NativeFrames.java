package dev.heddle.nodes.tree.base;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.source.SourceSection;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.value.None;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Stands in on Truffle's stack for the calls of native code, so that profilers and stack traces
 * show them.
 */
public final class NativeFrames {
  private final Map<Frame, StandIn> standIns = new HashMap<>();

  /** A function that is running, and where it is. */
  public record Frame(String function, Span definition, Span position) {}

  /**
   * Does {@code work} as if {@code caller} had called the frames, of which the outermost is first.
   * It is told where it is.
   */
  @TruffleBoundary
  public void within(Node caller, List<Frame> frames, Consumer<Node> work) {
    enter(NodeContext.of(caller), caller, frames, work);
  }

  private void enter(NodeContext context, Node caller, List<Frame> frames, Consumer<Node> work) {
    if (frames.isEmpty()) {
      work.accept(caller);
    } else {
      StandIn root =
          standIns.computeIfAbsent(frames.getFirst(), frame -> new StandIn(context, frame));
      root.getCallTarget()
          .call(
              caller,
              (Runnable)
                  () -> enter(context, root.position, frames.subList(1, frames.size()), work));
    }
  }

  private static final class StandIn extends RootNode {
    private final String name;
    private final SourceSection section;

    @Child private Position position;

    StandIn(NodeContext context, NativeFrames.Frame frame) {
      super(context.language());
      name = frame.function;
      section = context.sources().sectionOf(frame.definition);
      position = new Position(context.sources().sectionOf(frame.position));
    }

    @Override
    public Object execute(VirtualFrame frame) {
      run(frame.getArguments()[0]);
      return None.VALUE;
    }

    @TruffleBoundary
    private static void run(Object work) {
      ((Runnable) work).run();
    }

    @Override
    public String getName() {
      return name;
    }

    @Override
    public SourceSection getSourceSection() {
      return section;
    }
  }

  private static final class Position extends Node {
    private final SourceSection section;

    Position(SourceSection section) {
      this.section = section;
    }

    @Override
    public SourceSection getSourceSection() {
      return section;
    }
  }
}
