package dev.heddle.nodes.tree.base;

import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.runtime.ContextState;

/** Tells the sampler of {@code --explain} and {@code --profile} which statement is running. */
public final class SampledNode extends StatementNode {
  private final ContextState state;
  @Child private StatementNode statement;

  public SampledNode(ContextState state, StatementNode statement) {
    super(statement.span());
    this.state = state;
    this.statement = statement;
  }

  public StatementNode statement() {
    return statement;
  }

  @Override
  public void execute(VirtualFrame frame) {
    Span outer = state.position();
    state.setPosition(span());
    try {
      statement.execute(frame);
    } finally {
      state.setPosition(outer);
    }
  }

  @Override
  public boolean isInstrumentable() {
    return false;
  }
}
