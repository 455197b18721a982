package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.Truffle;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.LoopNode;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.runtime.References;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.HeatNode;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.value.None;

/** {@code while}. */
public final class WhileNode extends StatementNode {
  @Child private LoopNode loop;

  public WhileNode(
      Span span,
      ExpressionNode condition,
      StatementNode body,
      References references,
      HeatNode heat) {
    super(span);
    loop = Truffle.getRuntime().createLoopNode(new Iteration(condition, body, references, heat));
  }

  public ExpressionNode condition() {
    return ((Iteration) loop.getRepeatingNode()).condition;
  }

  public StatementNode body() {
    return ((Iteration) loop.getRepeatingNode()).body();
  }

  @Override
  public void execute(VirtualFrame frame) {
    try {
      ((Iteration) loop.getRepeatingNode()).run(this, loop, frame, None.VALUE);
    } catch (HeddleError error) {
      throw fail(error);
    }
  }

  private static final class Iteration extends IterationNode {
    @Child private ExpressionNode condition;

    Iteration(ExpressionNode condition, StatementNode body, References references, HeatNode heat) {
      super(body, references, heat);
      this.condition = condition;
    }

    @Override
    boolean advance(VirtualFrame frame) {
      return condition.test(frame);
    }
  }
}
