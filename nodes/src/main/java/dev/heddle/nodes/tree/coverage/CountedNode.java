package dev.heddle.nodes.tree.coverage;

import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.nodes.tree.base.StatementNode;

/** Counts the starts of a statement or of a function's body. */
public final class CountedNode extends StatementNode {
  private final Counter counter;
  @Child private StatementNode statement;

  public CountedNode(Counter counter, StatementNode statement) {
    super(statement.span());
    this.counter = counter;
    this.statement = statement;
  }

  public Counter counter() {
    return counter;
  }

  public StatementNode statement() {
    return statement;
  }

  @Override
  public void execute(VirtualFrame frame) {
    counter.add(1);
    statement.execute(frame);
  }

  @Override
  public boolean isInstrumentable() {
    return false;
  }
}
