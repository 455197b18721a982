package dev.heddle.nodes.tree.variable;

import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.tree.base.TargetNode;

/** Assigns a global, or declares it {@code const}. */
public final class WriteGlobalNode extends TargetNode {
  private final Global global;
  private final boolean declaresConst;

  public WriteGlobalNode(Span span, Global global, boolean declaresConst) {
    super(span);
    this.global = global;
    this.declaresConst = declaresConst;
  }

  public Global global() {
    return global;
  }

  public boolean declaresConst() {
    return declaresConst;
  }

  @Override
  public void executeAssign(VirtualFrame frame, Object value) {
    try {
      if (declaresConst) {
        global.declare(value, span());
      } else {
        global.set(value);
      }
    } catch (HeddleError error) {
      throw fail(error);
    }
  }
}
