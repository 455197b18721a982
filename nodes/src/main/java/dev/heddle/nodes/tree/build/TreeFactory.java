package dev.heddle.nodes.tree.build;

import com.oracle.truffle.api.CallTarget;
import com.oracle.truffle.api.nodes.NodeUtil;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.source.Source;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.Parser;
import dev.heddle.nodes.runtime.Exhaustion;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.runtime.Sources;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.HeddleRootNode;
import dev.heddle.nodes.tree.base.NodeContext;
import dev.heddle.nodes.tree.call.ClosureNode;
import dev.heddle.nodes.tree.coverage.Coverage;
import dev.heddle.nodes.value.HeddleException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Parses sources, and builds their trees. */
public final class TreeFactory {
  private final NodeContext context;
  private final Coverage coverage;

  public TreeFactory(NodeContext context, Coverage coverage) {
    this.context = context;
    this.coverage = coverage;
  }

  /** The program in {@code source}, with {@code globals} as its globals. */
  public CallTarget program(Source source, Globals globals) {
    return build(
        context.sources().add(source, source, globals),
        text -> {
          RootNode program =
              NodeBuilder.program(context, coverage, text, Parser.parse(text), globals);
          if (!source.isInternal()) {
            loadFunctions(program);
          }
          return program.getCallTarget();
        });
  }

  /** Code that a debugger runs on the locals of {@code paused}. It is not listed as a script. */
  public HeddleRootNode snippet(Source source, HeddleRootNode paused) {
    return build(
        context
            .sources()
            .add(source, Source.newBuilder(source).internal(true).build(), paused.globals()),
        text -> SnippetBuilder.snippet(context, text, Parser.parse(text), paused));
  }

  /** A root that has no source. Reports give {@code name} as its position. */
  public CallTarget internal(String name, Globals globals, Function<Span, ExpressionNode> body) {
    Source source = Source.newBuilder(Sources.LANGUAGE_ID, "", name).internal(true).build();
    Span nowhere = new Span(context.sources().add(source, source, globals), 0, 0);
    return new HeddleRootNode(context, name, List.of(), Map.of(), body.apply(nowhere))
        .getCallTarget();
  }

  private <T> T build(SourceText text, Function<SourceText, T> builder) {
    try {
      return context.state().withEnoughStack(() -> builder.apply(text));
    } catch (HeddleError error) {
      throw new HeddleException(error, null);
    } catch (StackOverflowError e) {
      throw new HeddleException(
          HeddleError.syntax(
              new Span(text, 0, 0), "the program is nested too deep for this thread's stack"),
          null);
    } catch (OutOfMemoryError e) {
      throw new HeddleException(Exhaustion.explain(e).at(new Span(text, 0, 0)), null);
    }
  }

  /** A breakpoint finds only statements that have a call target, and a native kernel needs none. */
  private static void loadFunctions(RootNode root) {
    for (ClosureNode function : NodeUtil.findAllNodeInstances(root, ClosureNode.class)) {
      loadFunctions(function.code().target().getRootNode());
    }
  }
}
