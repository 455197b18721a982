package dev.heddle.nodes.tree.build;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.Stmt;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.coverage.BranchNode;
import dev.heddle.nodes.tree.coverage.CountedNode;
import dev.heddle.nodes.tree.coverage.FileCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Adds the coverage nodes of one function, or of the top level if {@code function} is null. Without
 * {@code file} it adds none.
 */
record CoverageBuilder(@Nullable FileCounts file, @Nullable Span function) {
  static final CoverageBuilder NONE = new CoverageBuilder(null, null);

  StatementNode calls(String name, StatementNode body) {
    return file == null || function == null
        ? body
        : new CountedNode(file.function(name, function), body);
  }

  /**
   * Builds a block whose heading is on line {@code heading}. A line runs when its first statement
   * does; a definition's line counts the calls instead.
   */
  List<StatementNode> block(List<Stmt> body, int heading, Function<Stmt, StatementNode> builder) {
    List<StatementNode> nodes = new ArrayList<>();
    int counted = heading;
    for (Stmt statement : body) {
      StatementNode node = builder.apply(statement);
      if (file != null
          && !(statement instanceof Stmt.Define || statement instanceof Stmt.Result)
          && statement.span().line() != counted) {
        counted = statement.span().line();
        node = new CountedNode(file.statement(statement.span(), function), node);
      }
      nodes.add(node);
    }
    return nodes;
  }

  ExpressionNode condition(ExpressionNode condition) {
    return file == null ? condition : new BranchNode(file.branch(condition.span()), condition);
  }

  FileCounts.@Nullable Branch loop(Span span) {
    return file == null ? null : file.branch(span);
  }
}
