package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.instrumentation.Tag;
import com.oracle.truffle.api.nodes.ExplodeLoop;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.runtime.Exhaustion;
import dev.heddle.nodes.runtime.References;
import dev.heddle.nodes.tree.base.ReclaimNode;
import dev.heddle.nodes.tree.base.StatementNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Statements in order. */
public final class BlockNode extends StatementNode {
  private final @Nullable Class<? extends Tag> role;
  @Children private final StatementNode[] statements;
  @Child private ReclaimNode reclaim;

  public BlockNode(
      Span span,
      List<StatementNode> statements,
      @Nullable Class<? extends Tag> role,
      References references) {
    super(span);
    reclaim = new ReclaimNode(references);
    this.statements = statements.toArray(StatementNode[]::new);
    this.role = role;
  }

  public List<StatementNode> statements() {
    return List.of(statements);
  }

  @Override
  @ExplodeLoop
  public void execute(VirtualFrame frame) {
    int mark = reclaim.mark();
    for (StatementNode statement : statements) {
      try {
        statement.execute(frame);
        reclaim.execute(mark);
      } catch (StackOverflowError | OutOfMemoryError e) {
        CompilerDirectives.transferToInterpreter();
        throw fail(Exhaustion.explain(e).at(statement.span()));
      }
    }
  }

  @Override
  public boolean hasTag(Class<? extends Tag> tag) {
    return tag == role;
  }
}
