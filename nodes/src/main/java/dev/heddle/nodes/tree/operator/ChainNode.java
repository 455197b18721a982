package dev.heddle.nodes.tree.operator;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.ExplodeLoop;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.Op;
import dev.heddle.nodes.tree.base.ExpressionNode;
import java.util.List;

/** {@code a < b <= c}: evaluates each operand once, and stops at the first false comparison. */
public final class ChainNode extends ExpressionNode {
  private final List<Op> ops;
  @Children private final ExpressionNode[] operands;
  @Children private final OperationNode[] comparisons;

  public ChainNode(Span span, List<Op> ops, List<ExpressionNode> operands) {
    super(span);
    this.ops = ops;
    this.operands = operands.toArray(ExpressionNode[]::new);
    this.comparisons = ops.stream().map(OperationNodeGen::create).toArray(OperationNode[]::new);
  }

  public List<Op> ops() {
    return ops;
  }

  public List<ExpressionNode> operands() {
    return List.of(operands);
  }

  @Override
  @ExplodeLoop
  public Object execute(VirtualFrame frame) {
    Object left = operands[0].execute(frame);
    for (int i = 0; i < comparisons.length; i++) {
      Object right = operands[i + 1].execute(frame);
      if (!compare(comparisons[i], left, right)) {
        return false;
      }
      left = right;
    }
    return true;
  }

  private boolean compare(OperationNode comparison, Object left, Object right) {
    try {
      if (comparison.execute(left, right, null) instanceof Boolean truth) {
        return truth;
      }
    } catch (HeddleError error) {
      throw fail(error);
    }
    CompilerDirectives.transferToInterpreter();
    throw fail(chainedArrays());
  }

  public static HeddleError chainedArrays() {
    return HeddleError.type("comparisons of arrays do not chain")
        .withHint("write `(a < b) & (b < c)`");
  }
}
