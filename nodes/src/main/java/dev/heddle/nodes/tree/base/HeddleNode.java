package dev.heddle.nodes.tree.base;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.Frame;
import com.oracle.truffle.api.instrumentation.InstrumentableNode;
import com.oracle.truffle.api.interop.NodeLibrary;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.NodeUtil;
import com.oracle.truffle.api.source.SourceSection;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.library.fusion.Deferred;
import dev.heddle.nodes.value.CallSite;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.HeddleException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A node with a position. */
@ExportLibrary(NodeLibrary.class)
public abstract class HeddleNode extends Node implements CallSite {
  private final Span span;

  protected HeddleNode(Span span) {
    this.span = span;
  }

  @Override
  public final Span span() {
    return span;
  }

  @Override
  public final Node node() {
    return this;
  }

  @Override
  public final SourceSection getSourceSection() {
    return ((HeddleRootNode) getRootNode()).sectionOf(span);
  }

  public final NodeContext context() {
    return NodeContext.of(this);
  }

  /** Errors end the program, so compiled code keeps no path for them. */
  protected final HeddleException fail(HeddleError error) {
    CompilerDirectives.transferToInterpreter();
    return new HeddleException(error.at(span), this);
  }

  /**
   * An operand that stays right while {@code later} runs: a deferred array is computed if that
   * could change it.
   */
  protected final Object before(Object operand, Node later) {
    return operand instanceof Deferred && writesBeforeStore(later) ? computed(operand) : operand;
  }

  @TruffleBoundary
  private static boolean writesBeforeStore(Node code) {
    Set<FunctionCode> seen = new HashSet<>();
    return code instanceof TargetNode target
        ? childrenMayWrite(target, seen)
        : mayWrite(code, seen);
  }

  /**
   * Whether running it could change an array. Only a store or a call can, and a function cannot
   * assign a global, so it is enough to look at what the callees' names mean now.
   *
   * @param seen the functions that have been looked at
   */
  protected boolean mayWrite(Set<FunctionCode> seen) {
    return childrenMayWrite(this, seen);
  }

  protected static boolean mayWrite(Node code, Set<FunctionCode> seen) {
    return code instanceof HeddleNode own ? own.mayWrite(seen) : childrenMayWrite(code, seen);
  }

  private static boolean childrenMayWrite(Node code, Set<FunctionCode> seen) {
    return !NodeUtil.forEachChild(code, child -> !mayWrite(child, seen));
  }

  protected final Object computed(Object value) {
    try {
      return value instanceof Deferred array ? context().fusion().compute(array) : value;
    } catch (HeddleError error) {
      throw fail(error);
    }
  }

  @ExportMessage
  final boolean hasScope(@Nullable Frame frame) {
    return true;
  }

  @ExportMessage
  final Object getScope(@Nullable Frame frame, boolean onEnter) {
    return context().toolView().scope(this, frame == null ? null : frame.materialize());
  }

  /** The node itself, also when an instrument has wrapped it. */
  public static Node unwrap(Node node) {
    return node instanceof InstrumentableNode.WrapperNode wrapper
        ? wrapper.getDelegateNode()
        : node;
  }
}
