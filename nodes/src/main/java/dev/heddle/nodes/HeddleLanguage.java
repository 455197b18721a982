package dev.heddle.nodes;

import com.oracle.truffle.api.CallTarget;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.instrumentation.ProvidedTags;
import com.oracle.truffle.api.instrumentation.StandardTags;
import com.oracle.truffle.api.nodes.ExecutableNode;
import com.oracle.truffle.api.nodes.NodeUtil;
import com.oracle.truffle.api.nodes.RootNode;
import com.oracle.truffle.api.source.Source;
import com.oracle.truffle.api.source.SourceSection;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.Parser;
import dev.heddle.nodes.build.NodeBuilder;
import dev.heddle.nodes.build.SnippetBuilder;
import dev.heddle.nodes.call.ClosureNode;
import dev.heddle.nodes.interop.Bindings;
import dev.heddle.nodes.runtime.Exhaustion;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.runtime.HeddleException;
import dev.heddle.nodes.tools.BreakpointCondition;
import dev.heddle.nodes.tools.DebuggerExpression;
import dev.heddle.nodes.tools.DebuggerScope;
import dev.heddle.nodes.tools.LauncherServices;
import dev.heddle.nodes.tree.EvaluationNode;
import dev.heddle.nodes.tree.ExpressionNode;
import dev.heddle.nodes.tree.HeddleRootNode;
import dev.heddle.nodes.value.LanguageView;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.graalvm.options.OptionDescriptors;
import org.jspecify.annotations.Nullable;

/**
 * Heddle's entry point. A source is parsed into a syntax tree, and {@link NodeBuilder} makes nodes
 * of it. Ordinary code runs on those; {@link Launcher} takes over when a kernel is called.
 *
 * <p>Nodes hold their context's globals directly, so each context has its own language instance.
 */
@TruffleLanguage.Registration(
    id = HeddleLanguage.ID,
    name = "Heddle",
    defaultMimeType = HeddleLanguage.MIME_TYPE,
    characterMimeTypes = HeddleLanguage.MIME_TYPE,
    contextPolicy = TruffleLanguage.ContextPolicy.EXCLUSIVE)
@ProvidedTags({
  StandardTags.RootTag.class,
  StandardTags.RootBodyTag.class,
  StandardTags.StatementTag.class,
  StandardTags.ExpressionTag.class,
  StandardTags.CallTag.class
})
public final class HeddleLanguage extends TruffleLanguage<HeddleContext> {
  public static final String ID = "heddle";
  static final String MIME_TYPE = "application/x-heddle";

  private final Map<SourceText, Origin> origins = new WeakHashMap<>();

  private record Origin(Source source, Globals globals) {}

  @Override
  protected HeddleContext createContext(Env env) {
    return new HeddleContext(this, env);
  }

  @Override
  protected CallTarget parse(ParsingRequest request) {
    Source source = request.getSource();
    return BreakpointCondition.isOne(source)
        ? new BreakpointCondition(this, source).getCallTarget()
        : parse(source, HeddleContext.get(null).globals());
  }

  @Override
  protected @Nullable ExecutableNode parse(InlineParsingRequest request) {
    Source source = request.getSource();
    return BreakpointCondition.isOne(source)
        ? null
        : new DebuggerExpression(this, source, request.getLocation());
  }

  /** The program in {@code source}, with {@code globals} as its globals. */
  public CallTarget parse(Source source, Globals globals) {
    return build(
        source,
        new Origin(source, globals),
        text -> {
          RootNode program = NodeBuilder.program(this, text, Parser.parse(text), globals);
          if (source.isInternal()) {
            return program.getCallTarget();
          }
          loadFunctions(program);
          return new EvaluationNode(this, program.getCallTarget()).getCallTarget();
        });
  }

  /** Code that a debugger runs in a frame of {@code paused}. It is not listed as a script. */
  public HeddleRootNode snippet(Source source, HeddleRootNode paused) {
    return build(
        source,
        new Origin(Source.newBuilder(source).internal(true).build(), paused.globals()),
        text -> SnippetBuilder.snippet(this, text, Parser.parse(text), paused));
  }

  /** A root that has no source. Reports give {@code name} as its position. */
  public CallTarget internal(String name, Function<Span, ExpressionNode> body) {
    Source source = Source.newBuilder(ID, "", name).internal(true).build();
    return build(
        source,
        new Origin(source, HeddleContext.get(null).globals()),
        text ->
            new HeddleRootNode(this, name, List.of(), Map.of(), body.apply(new Span(text, 0, 0)))
                .getCallTarget());
  }

  private <T> T build(Source source, Origin origin, Function<SourceText, T> builder) {
    SourceText text =
        new SourceText(
            source.getName(),
            Objects.requireNonNullElse(source.getPath(), source.getName()),
            source.getCharacters().toString(),
            source.isInternal());
    origins.put(text, origin);
    try {
      return HeddleContext.get(null).withEnoughStack(() -> builder.apply(text));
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

  @TruffleBoundary
  public SourceSection sectionOf(Span span) {
    return Objects.requireNonNull(origins.get(span.source()))
        .source()
        .createSection(span.start(), span.end() - span.start());
  }

  public Globals globalsOf(SourceText text) {
    return Objects.requireNonNull(origins.get(text)).globals();
  }

  @Override
  protected Object getScope(HeddleContext context) {
    DebuggerScope paused =
        context.debugging().isAttached() ? DebuggerScope.ofProgram(context) : null;
    return paused == null ? new Bindings(context.globals()) : paused;
  }

  @Override
  protected Object getLanguageView(HeddleContext context, Object value) {
    return new LanguageView(value);
  }

  @Override
  protected OptionDescriptors getOptionDescriptors() {
    return new HeddleOptionsOptionDescriptors();
  }

  @Override
  protected void initializeContext(HeddleContext context) {
    raising(context.launcher().backends()::checkChoice);
    raising(context.coverage()::open);
    if (context.env().isPolyglotBindingsAccessAllowed()) {
      context.env().exportSymbol(ID, new LauncherServices(context));
    }
  }

  @Override
  protected void finalizeContext(HeddleContext context) {
    raising(context.coverage()::close);
    raising(context.launcher()::report);
  }

  private static void raising(Runnable action) {
    try {
      action.run();
    } catch (HeddleError error) {
      throw new HeddleException(error, null);
    }
  }

  @Override
  protected void disposeContext(HeddleContext context) {
    context.close();
  }
}
