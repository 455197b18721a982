package dev.heddle.nodes.tree.base;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.instrumentation.GenerateWrapper;
import com.oracle.truffle.api.instrumentation.InstrumentableNode;
import com.oracle.truffle.api.instrumentation.ProbeNode;
import com.oracle.truffle.api.instrumentation.StandardTags;
import com.oracle.truffle.api.instrumentation.Tag;
import com.oracle.truffle.api.nodes.ExplodeLoop;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.Literal;
import dev.heddle.nodes.value.ValueKinds;

/**
 * An expression. One that may be a literal gives a {@link Literal}; the builder puts a {@code
 * DefaultTypeNode} above it unless its parent adapts literals.
 */
@GenerateWrapper
public abstract class ExpressionNode extends HeddleNode implements InstrumentableNode {
  protected ExpressionNode(Span span) {
    super(span);
  }

  protected ExpressionNode(ExpressionNode wrapped) {
    super(wrapped.span());
  }

  public abstract Object execute(VirtualFrame frame);

  /** Evaluates a condition. */
  public final boolean test(VirtualFrame frame) {
    Object value = execute(frame);
    if (value instanceof Boolean truth) {
      return truth;
    }
    CompilerDirectives.transferToInterpreter();
    throw fail(ValueKinds.notCondition(ValueKinds.of(value)));
  }

  @ExplodeLoop
  protected static Object[] evaluateAll(ExpressionNode[] nodes, VirtualFrame frame) {
    Object[] values = new Object[nodes.length];
    for (int i = 0; i < nodes.length; i++) {
      values[i] = nodes[i].execute(frame);
    }
    return values;
  }

  @GenerateWrapper.OutgoingConverter
  protected final Object toInstrument(Object value) {
    return context().toolView().show(computed(value));
  }

  @GenerateWrapper.IncomingConverter
  protected final Object fromInstrument(Object value) {
    return context().toolView().unwrap(value);
  }

  @Override
  public boolean isInstrumentable() {
    return true;
  }

  @Override
  public boolean hasTag(Class<? extends Tag> tag) {
    return tag == StandardTags.ExpressionTag.class;
  }

  @Override
  public WrapperNode createWrapper(ProbeNode probe) {
    context().hotCode().instrumented();
    return new ExpressionNodeWrapper(this, this, probe);
  }
}
