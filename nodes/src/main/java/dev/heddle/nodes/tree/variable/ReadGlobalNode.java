package dev.heddle.nodes.tree.variable;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.HeddleRootNode;

/** Reads a global, or the builtin of that name. */
public final class ReadGlobalNode extends ExpressionNode {
  private final Global global;

  public ReadGlobalNode(Span span, Global global) {
    super(span);
    this.global = global;
  }

  public Global global() {
    return global;
  }

  @Override
  public Object execute(VirtualFrame frame) {
    Object value = global.get();
    if (value == null) {
      CompilerDirectives.transferToInterpreter();
      throw fail(undefined());
    }
    return value;
  }

  public HeddleError undefined() {
    return global.undefined(((HeddleRootNode) getRootNode()).locals());
  }
}
