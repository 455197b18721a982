package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.instrumentation.StandardTags;
import com.oracle.truffle.api.instrumentation.Tag;
import com.oracle.truffle.api.nodes.ExplodeLoop;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.runtime.Exhaustion;
import dev.heddle.nodes.tree.base.StatementNode;
import java.util.List;

/** Statements in order. */
public final class BlockNode extends StatementNode {
  private final boolean isRootBody;
  @Children private final StatementNode[] statements;

  public BlockNode(Span span, List<StatementNode> statements, boolean isRootBody) {
    super(span);
    this.statements = statements.toArray(StatementNode[]::new);
    this.isRootBody = isRootBody;
  }

  public List<StatementNode> statements() {
    return List.of(statements);
  }

  @Override
  @ExplodeLoop
  public void execute(VirtualFrame frame) {
    for (StatementNode statement : statements) {
      try {
        statement.execute(frame);
      } catch (StackOverflowError | OutOfMemoryError e) {
        CompilerDirectives.transferToInterpreter();
        throw fail(Exhaustion.explain(e).at(statement.span()));
      }
    }
  }

  @Override
  public boolean hasTag(Class<? extends Tag> tag) {
    return isRootBody && tag == StandardTags.RootBodyTag.class;
  }
}
