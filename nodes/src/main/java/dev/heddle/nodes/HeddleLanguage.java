package dev.heddle.nodes;

import com.oracle.truffle.api.CallTarget;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.instrumentation.ProvidedTags;
import com.oracle.truffle.api.instrumentation.StandardTags;
import com.oracle.truffle.api.nodes.ExecutableNode;
import com.oracle.truffle.api.source.Source;
import dev.heddle.nodes.boundary.host.Bindings;
import dev.heddle.nodes.boundary.tools.BreakpointCondition;
import dev.heddle.nodes.boundary.tools.DebuggerExpression;
import dev.heddle.nodes.runtime.HeddleOptions;
import dev.heddle.nodes.runtime.Sources;
import dev.heddle.nodes.value.CurrentHost;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.LanguageView;
import org.graalvm.options.OptionDescriptors;
import org.jspecify.annotations.Nullable;

/**
 * Heddle's entry point. A source is parsed into a syntax tree, and {@link TreeFactory} makes nodes
 * of it. Ordinary code runs on those; {@link Launcher} takes over when a kernel is called.
 *
 * <p>Nodes hold their context's globals directly, so each context has its own language instance.
 *
 * <p>An old JDK must be able to verify this class, so its code never needs another of Heddle's
 * loaded for a type check.
 */
@TruffleLanguage.Registration(
    id = Sources.LANGUAGE_ID,
    name = "Heddle",
    defaultMimeType = HeddleLanguage.MIME_TYPE,
    characterMimeTypes = {HeddleLanguage.MIME_TYPE, HeddleLanguage.MODULE_MIME_TYPE},
    contextPolicy = TruffleLanguage.ContextPolicy.EXCLUSIVE)
@ProvidedTags({
  StandardTags.RootTag.class,
  StandardTags.RootBodyTag.class,
  StandardTags.StatementTag.class,
  StandardTags.ExpressionTag.class,
  StandardTags.CallTag.class,
  StandardTags.TryBlockTag.class
})
public final class HeddleLanguage extends TruffleLanguage<HeddleContext> {
  static final String MIME_TYPE = "application/x-heddle";

  /** Such a source has globals of its own, as an imported file has. */
  static final String MODULE_MIME_TYPE = "application/x-heddle+module";

  private static final ContextReference<HeddleContext> CURRENT =
      ContextReference.create(HeddleLanguage.class);

  static {
    Prerequisites.requireJdk();
    CurrentHost.register(HeddleLanguage.class, () -> CURRENT.get(null), HeddleContext::boundary);
  }

  @Override
  protected HeddleContext createContext(Env env) {
    return new HeddleContext(this, env);
  }

  @Override
  protected CallTarget parse(ParsingRequest request) {
    HeddleContext context = CURRENT.get(null);
    Source source = request.getSource();
    return context
        .state()
        .lock()
        .enter(() ->
            BreakpointCondition.isOne(source)
                ? new BreakpointCondition(context.toolView(), source).getCallTarget()
                : context.parse(source));
  }

  @Override
  protected boolean isThreadAccessAllowed(Thread thread, boolean singleThreaded) {
    return true;
  }

  @Override
  protected @Nullable ExecutableNode parse(InlineParsingRequest request) {
    Source source = request.getSource();
    return BreakpointCondition.isOne(source)
        ? null
        : DebuggerExpression.of(CURRENT.get(null).toolView(), source, request.getLocation());
  }

  @Override
  protected Object getScope(HeddleContext context) {
    Object paused = context.toolView().pausedGlobals();
    return paused == null ? new Bindings(context.boundary(), context.globals()) : paused;
  }

  @Override
  protected Object getLanguageView(HeddleContext context, Object value) {
    return new LanguageView(value);
  }

  @Override
  protected OptionDescriptors getOptionDescriptors() {
    return HeddleOptions.descriptors();
  }

  @Override
  protected void initializeContext(HeddleContext context) {
    HeddleException.raising(context::initialize);
  }

  @Override
  protected void finalizeContext(HeddleContext context) {
    HeddleException.raising(context::report);
  }

  @Override
  protected void disposeContext(HeddleContext context) {
    context.close();
  }
}
