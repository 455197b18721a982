package dev.heddle.nodes.tree.base;

import com.oracle.truffle.api.nodes.ControlFlowException;

/** Carries a function's result out of its statements. */
public final class ReturnException extends ControlFlowException {
  private static final long serialVersionUID = 1;

  private final transient Object value;

  public ReturnException(Object value) {
    this.value = value;
  }

  public Object value() {
    return value;
  }
}
