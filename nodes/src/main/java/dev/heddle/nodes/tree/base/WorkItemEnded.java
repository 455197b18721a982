package dev.heddle.nodes.tree.base;

import com.oracle.truffle.api.nodes.ControlFlowException;

/**
 * Ends a work-item that a tool watches. After a plain return, a step would stop in the launching
 * code with the launch half done; after this, it goes on to the next work-item.
 */
public final class WorkItemEnded extends ControlFlowException {
  private static final long serialVersionUID = 1;
}
