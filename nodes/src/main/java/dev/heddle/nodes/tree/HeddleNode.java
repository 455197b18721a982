package dev.heddle.nodes.tree;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.frame.Frame;
import com.oracle.truffle.api.instrumentation.InstrumentableNode;
import com.oracle.truffle.api.interop.NodeLibrary;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.source.SourceSection;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.HeddleContext;
import dev.heddle.nodes.fusion.Deferred;
import dev.heddle.nodes.fusion.Effects;
import dev.heddle.nodes.runtime.HeddleException;
import dev.heddle.nodes.tools.DebuggerScope;
import org.jspecify.annotations.Nullable;

/** A node with a position. */
@ExportLibrary(NodeLibrary.class)
public abstract class HeddleNode extends Node {
  private final Span span;

  protected HeddleNode(Span span) {
    this.span = span;
  }

  public final Span span() {
    return span;
  }

  @Override
  public final SourceSection getSourceSection() {
    return ((HeddleRootNode) getRootNode()).sectionOf(span);
  }

  protected final HeddleContext context() {
    return HeddleContext.get(this);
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
    return operand instanceof Deferred && Effects.mayWrite(later) ? computed(operand) : operand;
  }

  protected final Object computed(Object value) {
    try {
      return Deferred.force(value);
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
    return DebuggerScope.of(this, frame == null ? null : frame.materialize());
  }

  /** The node itself, also when an instrument has wrapped it. */
  public static Node unwrap(Node node) {
    return node instanceof InstrumentableNode.WrapperNode wrapper
        ? wrapper.getDelegateNode()
        : node;
  }
}
