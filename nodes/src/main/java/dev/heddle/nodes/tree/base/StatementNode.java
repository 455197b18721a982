package dev.heddle.nodes.tree.base;

import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.instrumentation.GenerateWrapper;
import com.oracle.truffle.api.instrumentation.InstrumentableNode;
import com.oracle.truffle.api.instrumentation.ProbeNode;
import com.oracle.truffle.api.instrumentation.StandardTags;
import com.oracle.truffle.api.instrumentation.Tag;
import dev.heddle.language.diagnostic.Span;

/** A statement. */
@GenerateWrapper
public abstract class StatementNode extends HeddleNode implements InstrumentableNode {
  protected StatementNode(Span span) {
    super(span);
  }

  protected StatementNode(StatementNode wrapped) {
    super(wrapped.span());
  }

  public abstract void execute(VirtualFrame frame);

  @Override
  public boolean isInstrumentable() {
    return true;
  }

  @Override
  public boolean hasTag(Class<? extends Tag> tag) {
    return tag == StandardTags.StatementTag.class;
  }

  @Override
  public WrapperNode createWrapper(ProbeNode probe) {
    context().hotCode().instrumented();
    return new StatementNodeWrapper(this, this, probe);
  }
}
