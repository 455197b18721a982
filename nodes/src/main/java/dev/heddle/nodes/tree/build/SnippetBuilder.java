package dev.heddle.nodes.tree.build;

import com.oracle.truffle.api.nodes.NodeUtil;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.names.Resolver;
import dev.heddle.language.names.Scope;
import dev.heddle.language.syntax.Expr;
import dev.heddle.language.syntax.Stmt;
import dev.heddle.nodes.tree.base.HeddleRootNode;
import dev.heddle.nodes.tree.base.NodeContext;
import dev.heddle.nodes.tree.call.BodyNode;
import dev.heddle.nodes.tree.statement.ImportNode;
import java.util.ArrayList;
import java.util.List;

/** Builds code that a debugger runs in a paused frame, as a function with that frame's names. */
final class SnippetBuilder {
  private SnippetBuilder() {}

  static HeddleRootNode snippet(
      NodeContext context, SourceText source, List<Stmt> code, HeddleRootNode paused) {
    List<Stmt> body = new ArrayList<>(code);
    if (!body.isEmpty() && body.getLast() instanceof Stmt.Evaluate(Expr value, Span span)) {
      body.set(body.size() - 1, new Stmt.Result(value, span));
    }
    Scope scope = Resolver.snippet(body, paused.locals(), paused.constants());
    HeddleRootNode function =
        new NodeBuilder(context, paused.globals(), scope)
            .root(source.name(), List.of(), body, new Span(source, 0, source.text().length()));
    ImportNode stray = NodeUtil.findFirstNodeInstance(function, ImportNode.class);
    if (stray != null) {
      throw HeddleError.syntax(stray.span(), "`import` cannot be used from a debugger");
    }
    ((BodyNode) function.body()).markSnippet();
    return function;
  }
}
