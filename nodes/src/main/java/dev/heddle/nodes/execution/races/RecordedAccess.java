package dev.heddle.nodes.execution.races;

import com.oracle.truffle.api.instrumentation.InstrumentableNode;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.tree.base.HeddleNode;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.index.WriteIndexNode;
import dev.heddle.nodes.tree.statement.AssignNode;
import dev.heddle.nodes.tree.statement.ForNode;

/** One access, or all those that one node makes in a row. */
record RecordedAccess(Accessor accessor, AccessKind use, HeddleNode node) {
  /** The statement that the node is, or is part of. */
  Node statement() {
    return statementOf(node);
  }

  static Node statementOf(HeddleNode node) {
    Node outer = node;
    while (outer != null && !(outer instanceof StatementNode)) {
      outer = outer.getParent();
    }
    return outer == null ? node : outer;
  }

  /** A statement's own accesses are placed at the part of it that names the array. */
  Span span() {
    if (node instanceof ForNode loop) {
      return loop.sequence().span();
    }
    // `a[:] = b` reads `b` only when it stores.
    if (use == AccessKind.READ && statement() instanceof AssignNode assign && isTarget()) {
      return assign.value().span();
    }
    return node.span();
  }

  private boolean isTarget() {
    Node parent = node.getParent();
    return (parent instanceof InstrumentableNode.WrapperNode ? parent.getParent() : parent)
        instanceof WriteIndexNode;
  }
}
