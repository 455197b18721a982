package dev.heddle.nodes.statement;

import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.profiles.BranchProfile;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.Op;
import dev.heddle.nodes.fusion.Deferred;
import dev.heddle.nodes.index.WriteIndexNode;
import dev.heddle.nodes.library.Elementwise;
import dev.heddle.nodes.operator.OperationNode;
import dev.heddle.nodes.operator.OperationNodeGen;
import dev.heddle.nodes.tree.ExpressionNode;
import dev.heddle.nodes.tree.StatementNode;
import dev.heddle.nodes.tree.TargetNode;
import dev.heddle.nodes.value.ArrayValue;
import org.jspecify.annotations.Nullable;

/** {@code target op= value}. An array is updated in place. */
public final class UpdateNode extends StatementNode {
  private final Op op;
  private final BranchProfile inPlace = BranchProfile.create();
  @Child private TargetNode target;
  @Child private @Nullable ExpressionNode variable;
  @Child private ExpressionNode value;
  @Child private OperationNode operation;

  /** {@code variable} reads the target if that is a name, and is null if it is an element. */
  public UpdateNode(
      Span span,
      Op op,
      TargetNode target,
      @Nullable ExpressionNode variable,
      ExpressionNode value) {
    super(span);
    this.op = op;
    this.target = target;
    this.variable = variable;
    this.value = value;
    this.operation = OperationNodeGen.create(op);
  }

  public Op op() {
    return op;
  }

  public TargetNode target() {
    return target;
  }

  public @Nullable ExpressionNode variable() {
    return variable;
  }

  public ExpressionNode value() {
    return value;
  }

  @Override
  public void execute(VirtualFrame frame) {
    Object operand = before(value.execute(frame), target);
    try {
      if (variable == null) {
        ((WriteIndexNode) target).update(frame, op, operation, operand);
        return;
      }
      Object old = variable.execute(frame);
      if (old instanceof ArrayValue array) {
        inPlace.enter();
        Elementwise.update(array, op, operand);
      } else {
        target.executeAssign(frame, Deferred.force(operation.execute(old, operand, null)));
      }
    } catch (HeddleError error) {
      throw fail(error);
    }
  }
}
