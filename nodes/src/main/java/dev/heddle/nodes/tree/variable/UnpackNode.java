package dev.heddle.nodes.tree.variable;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.ExplodeLoop;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.TargetNode;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;

/** {@code a, b = ...}: assigns a tuple's elements from left to right. */
public final class UnpackNode extends TargetNode {
  @Children private final TargetNode[] targets;

  public UnpackNode(Span span, List<TargetNode> targets) {
    super(span);
    this.targets = targets.toArray(TargetNode[]::new);
  }

  public List<TargetNode> targets() {
    return List.of(targets);
  }

  @Override
  @ExplodeLoop
  public void executeAssign(VirtualFrame frame, Object value) {
    TupleValue tuple = checked(value);
    for (int i = 0; i < targets.length; i++) {
      targets[i].executeAssign(frame, tuple.elements()[i]);
    }
  }

  /** The value, if it has an element for each target. */
  public TupleValue checked(Object value) {
    if (!(value instanceof TupleValue tuple) || tuple.elements().length != targets.length) {
      CompilerDirectives.transferToInterpreter();
      throw fail(
          ValueKinds.cannotUnpack(
              value instanceof TupleValue other
                  ? ValueKinds.tuple(other.elements().length)
                  : ValueKinds.of(value),
              targets.length));
    }
    return tuple;
  }
}
