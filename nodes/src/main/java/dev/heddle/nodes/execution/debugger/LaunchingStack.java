package dev.heddle.nodes.execution.debugger;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.Truffle;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.frame.Frame;
import com.oracle.truffle.api.frame.FrameInstance;
import com.oracle.truffle.api.frame.MaterializedFrame;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.source.SourceSection;
import dev.heddle.nodes.tree.base.HeddleRootNode;
import dev.heddle.nodes.value.None;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The calls that led to a launch, repeated on a work-item's thread so that a debugger finds them
 * beneath the kernel's. Each proxy has the name, position and variables of its original.
 */
public final class LaunchingStack {
  /** A work-item's stack has no room for a deep recursion. */
  private static final int MAX_FRAMES = 200;

  private @Nullable ProxyFrame outermost;

  /** Takes the stack of this thread, whose innermost frame is at {@code site}. */
  LaunchingStack(TruffleLanguage<?> language, Node site) {
    List<ProxyFrame> found = new ArrayList<>();
    Truffle.getRuntime()
        .iterateFrames(frame -> {
          Node call = found.isEmpty() ? site : frame.getCallNode();
          if (call != null && call.getRootNode() instanceof HeddleRootNode) {
            outermost =
                new ProxyFrame(
                    language,
                    call,
                    frame.getFrame(FrameInstance.FrameAccess.MATERIALIZE).materialize(),
                    outermost);
            found.add(outermost);
          }
          return found.size() < MAX_FRAMES ? null : frame;
        });
  }

  void beneath(Runnable workItem) {
    Objects.requireNonNull(outermost).enter(null, workItem);
  }

  /** The frame that holds the variables: {@code frame} itself, unless it is a proxy's. */
  public static Frame original(Frame frame) {
    Object[] arguments = frame.getArguments();
    return arguments.length > 0 && arguments[0] instanceof ProxyFrame proxy ? proxy.frame : frame;
  }

  private static final class ProxyFrame extends RootNode {
    private final Node call;
    private final MaterializedFrame frame;
    private final @Nullable ProxyFrame callee;

    ProxyFrame(
        TruffleLanguage<?> language,
        Node call,
        MaterializedFrame frame,
        @Nullable ProxyFrame callee) {
      super(language);
      this.call = call;
      this.frame = frame;
      this.callee = callee;
    }

    void enter(@Nullable Node from, Runnable workItem) {
      getCallTarget().call(from, this, workItem);
    }

    @Override
    public Object execute(VirtualFrame own) {
      descend((Runnable) own.getArguments()[1]);
      return None.VALUE;
    }

    @TruffleBoundary
    private void descend(Runnable workItem) {
      if (callee == null) {
        workItem.run();
      } else {
        callee.enter(call, workItem);
      }
    }

    @Override
    public String getName() {
      return call.getRootNode().getName();
    }

    @Override
    public SourceSection getSourceSection() {
      return call.getRootNode().getSourceSection();
    }

    @Override
    protected boolean isInstrumentable() {
      return false;
    }
  }
}
