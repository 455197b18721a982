package dev.heddle.nodes.tree.operator;

import com.oracle.truffle.api.CompilerDirectives.CompilationFinal;
import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.Op;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.tree.base.ExpressionNode;
import java.util.List;

/** A unary or binary operator. */
public final class OperatorNode extends ExpressionNode {
  private final Op op;
  @Children private final ExpressionNode[] operands;
  @Child private OperationNode operation;

  /** Whether its parent takes an array that is {@link DeferredArray}. */
  @CompilationFinal private boolean defers;

  public OperatorNode(Span span, Op op, ExpressionNode... operands) {
    super(span);
    this.op = op;
    this.operands = operands;
    this.operation = OperationNodeGen.create(op);
  }

  /** Only while the tree is built. */
  public void defer() {
    defers = true;
  }

  public OperationNode operation() {
    return operation;
  }

  public Op op() {
    return op;
  }

  public List<ExpressionNode> operands() {
    return List.of(operands);
  }

  @Override
  public Object execute(VirtualFrame frame) {
    Object left = operands[0].execute(frame);
    Object right = null;
    if (operands.length > 1) {
      left = before(left, operands[1]);
      right = operands[1].execute(frame);
    }
    try {
      Object result = operation.checked(left, right);
      return defers ? result : computed(result);
    } catch (HeddleError error) {
      throw fail(error);
    }
  }
}
