package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.profiles.BranchProfile;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.scalar.Op;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.base.TargetNode;
import dev.heddle.nodes.tree.index.WriteIndexNode;
import dev.heddle.nodes.tree.operator.OperationNode;
import dev.heddle.nodes.tree.operator.OperationNodeGen;
import dev.heddle.nodes.value.FunctionCode;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code target op= value}. An array is updated in place. */
public final class UpdateNode extends StatementNode {
  private final Op op;
  private final BranchProfile inPlace = BranchProfile.create();
  @Child private TargetNode target;
  @Child private @Nullable ExpressionNode variable;
  @Child private ExpressionNode value;
  @Child private OperationNode operation;

  /**
   * {@code variable} reads the target if that is a name or a member, and is null if it is an
   * element.
   */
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

  public OperationNode operation() {
    return operation;
  }

  public ExpressionNode value() {
    return value;
  }

  @Override
  protected boolean mayWrite(Set<FunctionCode> seen) {
    return true;
  }

  @Override
  public void execute(VirtualFrame frame) {
    Object operand = before(value.execute(frame), target);
    try {
      if (variable == null) {
        ((WriteIndexNode) target).update(frame, operation, operand);
        return;
      }
      Object old = variable.execute(frame);
      Object result = updated(old, operand);
      if (!OperationNode.updatesInPlace(old)) {
        target.executeAssign(frame, result);
      }
    } catch (HeddleError error) {
      throw fail(error);
    }
  }

  /** The next value of a name. */
  public Object updated(Object old, Object operand) {
    if (OperationNode.updatesInPlace(old)) {
      inPlace.enter();
      operation.update(old, operand);
      return old;
    }
    return computed(operation.checked(old, operand));
  }
}
