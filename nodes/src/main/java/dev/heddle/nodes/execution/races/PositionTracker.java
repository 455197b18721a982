package dev.heddle.nodes.execution.races;

import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.instrumentation.ExecutionEventNode;
import com.oracle.truffle.api.instrumentation.InstrumentableNode;
import com.oracle.truffle.api.instrumentation.Instrumenter;
import com.oracle.truffle.api.instrumentation.SourceSectionFilter;
import com.oracle.truffle.api.instrumentation.StandardTags;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.HeddleNode;
import dev.heddle.nodes.value.FunctionCode;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Knows which expression or statement a kernel is running, and so where an access comes from. It
 * instruments the functions of checked kernels, which costs other code nothing.
 */
public final class PositionTracker {
  private final Instrumenter instrumenter;
  private final Set<Span> followed = new HashSet<>();
  private @Nullable HeddleNode current;

  public PositionTracker(TruffleLanguage.Env env) {
    instrumenter = env.lookup(Instrumenter.class);
  }

  /** The prelude is not among the functions, so its accesses count as the user's call. */
  public void follow(List<FunctionCode> functions, Node launch) {
    current = (HeddleNode) launch;
    for (FunctionCode function : functions) {
      if (followed.add(function.span())) {
        instrumenter.attachExecutionEventFactory(
            SourceSectionFilter.newBuilder()
                .rootSourceSectionEquals(function.node().getSourceSection())
                .tagIs(StandardTags.ExpressionTag.class, StandardTags.StatementTag.class)
                .build(),
            event -> new Marker((HeddleNode) event.getInstrumentedNode()));
      }
    }
  }

  HeddleNode current() {
    return Objects.requireNonNull(current);
  }

  private final class Marker extends ExecutionEventNode {
    private final Nesting nesting;

    Marker(HeddleNode node) {
      nesting = new Nesting(node, enclosing(node));
    }

    @Override
    protected void onEnter(VirtualFrame frame) {
      current = nesting.node;
    }

    @Override
    protected void onReturnValue(VirtualFrame frame, @Nullable Object result) {
      current = nesting.outer;
    }

    /** As in {@code continue}, after which a loop reads its next element. */
    @Override
    protected void onReturnExceptional(VirtualFrame frame, Throwable exception) {
      current = nesting.outer;
    }
  }

  /** Keeps the two nodes from being taken for a marker's children. */
  private record Nesting(HeddleNode node, HeddleNode outer) {}

  private static HeddleNode enclosing(HeddleNode node) {
    for (Node outer = node.getParent(); outer != null; outer = outer.getParent()) {
      if (outer instanceof InstrumentableNode tagged
          && tagged.isInstrumentable()
          && !(outer instanceof InstrumentableNode.WrapperNode)
          && (tagged.hasTag(StandardTags.ExpressionTag.class)
              || tagged.hasTag(StandardTags.StatementTag.class))) {
        return (HeddleNode) outer;
      }
    }
    return node;
  }
}
