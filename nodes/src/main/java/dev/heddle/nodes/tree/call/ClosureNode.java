package dev.heddle.nodes.tree.call;

import com.oracle.truffle.api.CompilerDirectives.CompilationFinal;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.ExplodeLoop;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.names.Capture;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.FunctionCode;
import org.jspecify.annotations.Nullable;

/** Makes a function value, copying the locals that it uses. */
public final class ClosureNode extends ExpressionNode {
  private final FunctionCode code;

  @CompilationFinal(dimensions = 1)
  private final int[] outerSlots;

  public ClosureNode(Span span, FunctionCode code) {
    super(span);
    this.code = code;
    this.outerSlots = code.captures().stream().mapToInt(Capture::outerSlot).toArray();
  }

  public FunctionCode code() {
    return code;
  }

  @Override
  @ExplodeLoop
  public Object execute(VirtualFrame frame) {
    @Nullable Object[] captured = new Object[outerSlots.length];
    for (int i = 0; i < outerSlots.length; i++) {
      captured[i] = frame.getValue(outerSlots[i]);
    }
    return new Closure(code, captured);
  }
}
