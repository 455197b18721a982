package dev.heddle.nodes.tree.call;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.CompilationFinal;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.instrumentation.StandardTags;
import com.oracle.truffle.api.instrumentation.Tag;
import com.oracle.truffle.api.nodes.ExplodeLoop;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.library.builtin.Builtins;
import dev.heddle.nodes.library.builtin.Signatures;
import dev.heddle.nodes.library.fusion.Deferred;
import dev.heddle.nodes.runtime.LibraryFile;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.expression.MemberNode;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.AtomicFunction;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.ListValue;
import dev.heddle.nodes.value.Scalars;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * {@code a.f(x)}, where {@code f} is the name of a builtin. On an array or a list it is {@code f(a,
 * x)}; on anything else it calls the member.
 */
public final class MethodCallNode extends ExpressionNode {
  private final String name;
  @CompilationFinal private Object builtin;

  /** The receiver, and then the arguments. */
  @Children private final ExpressionNode[] operands;

  @Child private CallNode ofBuiltin;
  @Child private CallNode ofMember;

  public MethodCallNode(
      Span span, String name, Object builtin, List<ExpressionNode> operands, List<String> names) {
    super(span);
    this.name = name;
    this.builtin = builtin;
    this.operands = operands.toArray(ExpressionNode[]::new);
    ofBuiltin = CallNode.withoutOperands(span, operands.size(), names);
    ofMember = CallNode.withoutOperands(span, operands.size() - 1, names);
  }

  /** What a method of a builtin's name calls; null if it is no method. */
  public static @Nullable Object meaning(@Nullable Object builtin) {
    if (builtin instanceof LibraryFile.Name name) {
      return name.file() == null ? null : name;
    }
    Object method = builtin == null ? null : Signatures.meaning(builtin, 1, List.of());
    return method == null || Signatures.of(method) == null || method instanceof AtomicFunction
        ? null
        : method;
  }

  public String name() {
    return name;
  }

  public Object builtin() {
    if (builtin instanceof LibraryFile.Name function) {
      CompilerDirectives.transferToInterpreterAndInvalidate();
      builtin = context().fusion().prelude().value(function);
    }
    return builtin;
  }

  public List<ExpressionNode> operands() {
    return List.of(operands);
  }

  public CallNode ofBuiltin() {
    return ofBuiltin;
  }

  public CallNode ofMember() {
    return ofMember;
  }

  /** A member may be any function. */
  @Override
  protected boolean mayWrite(Set<FunctionCode> seen) {
    return true;
  }

  @Override
  @ExplodeLoop
  public Object execute(VirtualFrame frame) {
    Object[] values = new Object[operands.length];
    for (int i = 0; i < operands.length; i++) {
      for (int earlier = 0; earlier < i; earlier++) {
        values[earlier] = before(values[earlier], operands[i]);
      }
      values[i] = operands[i].execute(frame);
    }
    return invoke(FunctionCode.stackOf(frame.getArguments()), values);
  }

  /** For operands that are evaluated. */
  @ExplodeLoop
  public Object invoke(CallStack stack, Object[] values) {
    Object receiver = Scalars.withDefaultType(values[0]);
    boolean isBuiltin =
        receiver instanceof ArrayValue
            || receiver instanceof Deferred
            || ComplexValue.isArray(receiver)
            || receiver instanceof ListValue;
    for (int i = 0; i < operands.length; i++) {
      values[i] = isBuiltin && Builtins.fuses(builtin) ? values[i] : computed(values[i]);
    }
    if (isBuiltin) {
      return ofBuiltin.invoke(stack, builtin(), values);
    }
    return ofMember.invoke(stack, member(receiver), Arrays.copyOfRange(values, 1, operands.length));
  }

  @TruffleBoundary
  private Object member(Object receiver) {
    try {
      return MemberNode.lookUp(context(), receiver, name);
    } catch (HeddleError error) {
      throw fail(error);
    }
  }

  @Override
  public boolean hasTag(Class<? extends Tag> tag) {
    return tag == StandardTags.CallTag.class || super.hasTag(tag);
  }
}
