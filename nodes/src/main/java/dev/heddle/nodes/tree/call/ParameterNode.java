package dev.heddle.nodes.tree.call;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.CompilationFinal;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.ExplodeLoop;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.HeddleNode;
import dev.heddle.nodes.tree.expression.ConstantNode;
import dev.heddle.nodes.tree.expression.DefaultTypeNode;
import dev.heddle.nodes.tree.variable.ReadGlobalNode;
import dev.heddle.nodes.tree.variable.WriteLocalNode;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ElementArgument;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives one parameter its argument or default, and checks its annotation. */
public final class ParameterNode extends Node {
  private final @Nullable Annotation annotation;
  @CompilationFinal private boolean isByElement;
  @Child private WriteLocalNode local;
  @Child private @Nullable ExpressionNode defaultValue;

  // Per axis: the length it must have, or the local that it defines, or neither for `_`.
  @Children private final @Nullable ExpressionNode[] required;
  @Children private final @Nullable WriteLocalNode[] defined;

  public ParameterNode(
      WriteLocalNode local,
      @Nullable ExpressionNode defaultValue,
      @Nullable Annotation annotation,
      @Nullable ExpressionNode[] required,
      @Nullable WriteLocalNode[] defined) {
    this.local = local;
    this.defaultValue = defaultValue;
    this.annotation = annotation;
    this.required = required;
    this.defined = defined;
  }

  public int slot() {
    return local.slot();
  }

  public @Nullable Annotation annotation() {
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
    List<Global> globals = new ArrayList<>();
    for (ExpressionNode length : required) {
      if (length != null && withoutTyping(length) instanceof ReadGlobalNode read) {
        globals.add(read.global());
      }
    }
    return globals;
  }

  private static Node withoutTyping(ExpressionNode node) {
    return HeddleNode.unwrap(node instanceof DefaultTypeNode typed ? typed.operand() : node);
  }

  public @Nullable ExpressionNode required(int axis) {
    return required[axis];
  }

  public @Nullable WriteLocalNode defined(int axis) {
    return defined[axis];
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
    local.executeAssign(frame, annotation == null ? value : conform(annotation, value));
  }

  public Object conform(Annotation wanted, Object value) {
    ScalarType type = wanted.type();
    if (wanted.rank() == 0 && type != null) {
      ScalarType found = Scalars.typeOf(value);
      if (found != null && Conversions.isImplicit(found, type)) {
        return Scalars.box(type, Scalars.convert(value, type));
      }
    } else if (value instanceof ArrayValue array
        && wanted.fitsArray(array.data().type(), array.data().rank())) {
      return value;
    } else if (isByElement
        && value instanceof ElementArgument seen
        && wanted.fitsArray(seen.array().type(), seen.shape().length)) {
      return value;
    }
    CompilerDirectives.transferToInterpreter();
    throw new HeddleException(misfit(wanted, value), this);
  }

  private HeddleError misfit(Annotation wanted, Object value) {
    if (isByElement && value instanceof ElementArgument seen) {
      ScalarType type = seen.array().type();
      return (wanted.rank() == 0
              ? wanted.scalarMisfit(false, ValueKinds.array(type))
              : wanted.arrayMisfit(type, seen.shape().length))
          .withHint(seen.explanation());
    }
    if (wanted.rank() == 0) {
      return wanted.scalarMisfit(Scalars.typeOf(value) != null, ValueKinds.of(value));
    }
    return value instanceof ArrayValue array
        ? wanted.arrayMisfit(array.data().type(), array.data().rank())
        : wanted.notArray(ValueKinds.of(value));
  }

  @ExplodeLoop
  void checkLengths(VirtualFrame frame) {
    for (int axis = 0; axis < required.length; axis++) {
      Object array = frame.getObject(slot());
      long length =
          array instanceof ElementArgument seen
              ? seen.shape()[axis]
              : ((ArrayValue) array).data().length(axis);
      WriteLocalNode name = defined[axis];
      ExpressionNode wanted = required[axis];
      if (name != null) {
        name.executeAssign(frame, length);
      } else if (wanted != null) {
        checkLength(array, axis, length, wanted, wanted.execute(frame));
      }
    }
  }

  private void checkLength(
      Object array, int axis, long length, ExpressionNode written, Object wanted) {
    try {
      long value = Scalars.integer(wanted, "a length");
      if (value != length) {
        CompilerDirectives.transferToInterpreter();
        throw Objects.requireNonNull(annotation)
            .wrongLength(axis, length, written.span().text(), value)
            .withHint(array instanceof ElementArgument seen ? seen.explanation() : null);
      }
    } catch (HeddleError error) {
      throw new HeddleException(error, this);
    }
  }
}
