package dev.heddle.nodes.tree.call;

import com.oracle.truffle.api.CompilerDirectives.CompilationFinal;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.HeddleNode;
import dev.heddle.nodes.tree.expression.ConstantNode;
import dev.heddle.nodes.tree.expression.DefaultTypeNode;
import dev.heddle.nodes.tree.variable.WriteLocalNode;
import dev.heddle.nodes.value.ElementArgument;
import dev.heddle.nodes.value.ElementParts;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives one parameter its argument or default, and checks its annotation. */
public final class ParameterNode extends Node {

  @CompilationFinal private boolean isByElement;
  @Child private WriteLocalNode local;
  @Child private @Nullable ExpressionNode defaultValue;

  @Child private @Nullable AnnotationNode annotation;

  public ParameterNode(
      WriteLocalNode local,
      @Nullable ExpressionNode defaultValue,
      @Nullable AnnotationNode annotation) {
    this.local = local;
    this.defaultValue = defaultValue;
    this.annotation = annotation;
  }

  public int slot() {
    return local.slot();
  }

  public @Nullable AnnotationNode annotation() {
    return annotation;
  }

  public ExpressionNode defaultValue() {
    return Objects.requireNonNull(defaultValue);
  }

  public boolean hasConstantDefault() {
    return withoutTyping(defaultValue()) instanceof ConstantNode;
  }

  /** The globals that its annotation names. */
  public List<Global> globalLengths() {
    return annotation == null ? List.of() : annotation.globalLengths();
  }

  private static Node withoutTyping(ExpressionNode node) {
    return HeddleNode.unwrap(node instanceof DefaultTypeNode typed ? typed.operand() : node);
  }

  /** Makes the annotation describe what one element sees. Only before it is loaded. */
  void takeByElement() {
    isByElement = true;
  }

  void bind(VirtualFrame frame, @Nullable Object argument) {
    Object value =
        defaultValue != null && argument == null
            ? defaultValue.execute(frame)
            : Objects.requireNonNull(argument);
    value = isByElement ? ElementArgument.of(value) : value;
    local.executeAssign(frame, annotation == null ? value : annotation.conform(value, isByElement));
  }

  void checkLengths(VirtualFrame frame) {
    if (annotation != null && annotation.annotation().hasLengths()) {
      Object value = frame.getObject(slot());
      annotation.checkLengths(frame, value instanceof ElementParts parts ? parts.outline() : value);
    }
  }
}
