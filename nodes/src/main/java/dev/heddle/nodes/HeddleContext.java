package dev.heddle.nodes;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleContext;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.TruffleSafepoint;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.array.Holdings;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Reports;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.stack.DeepStack;
import dev.heddle.nodes.coverage.Coverage;
import dev.heddle.nodes.fusion.Library;
import dev.heddle.nodes.interop.Boundary;
import dev.heddle.nodes.launch.Launcher;
import dev.heddle.nodes.launch.WorkItem;
import dev.heddle.nodes.library.Builtins;
import dev.heddle.nodes.runtime.Exhaustion;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.runtime.Imports;
import dev.heddle.nodes.runtime.Prelude;
import dev.heddle.nodes.tools.DebuggerSupport;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What one polyglot context holds: globals, imported files, output, and the way to the backends.
 */
public final class HeddleContext {
  private static final TruffleLanguage.ContextReference<HeddleContext> REFERENCE =
      TruffleLanguage.ContextReference.create(HeddleLanguage.class);

  private final HeddleLanguage language;
  private final TruffleLanguage.Env env;
  private final Map<String, Object> builtins;
  private final Globals globals;
  private final Coverage coverage;
  private final Imports imports;
  private final Prelude prelude;
  private final Launcher launcher;
  private final Library library;
  private final Holdings holdings;
  private final DebuggerSupport debugging;
  private final Boundary boundary;
  private @Nullable WorkItem workItem;
  private boolean isClosed;

  HeddleContext(HeddleLanguage language, TruffleLanguage.Env env) {
    this.language = language;
    this.env = env;
    builtins = Builtins.all(env.getApplicationArguments());
    globals = new Globals(builtins);
    coverage = new Coverage(env);
    imports = new Imports(language, env, builtins);
    prelude = new Prelude(imports);
    launcher = new Launcher(this);
    library = new Library(this);
    holdings = new Holdings(env.getOptions().get(HeddleOptions.MAX_MEMORY));
    debugging = new DebuggerSupport(this);
    boundary = new Boundary(this);
  }

  public static HeddleContext get(@Nullable Node node) {
    return REFERENCE.get(node);
  }

  public HeddleLanguage language() {
    return language;
  }

  public TruffleLanguage.Env env() {
    return env;
  }

  public Globals globals() {
    return globals;
  }

  public Coverage coverage() {
    return coverage;
  }

  public Imports imports() {
    return imports;
  }

  public Prelude prelude() {
    return prelude;
  }

  public Launcher launcher() {
    return launcher;
  }

  /** Does work under the context's cap on memory. The arrays that it makes are the context's. */
  @TruffleBoundary
  public <T> T capped(Supplier<T> work) {
    try {
      return holdings.during(work);
    } catch (StackOverflowError | OutOfMemoryError e) {
      throw Exhaustion.explain(e);
    }
  }

  /** Does work that can start over, on another thread if it finds this one's stack too small. */
  public <T> T withEnoughStack(Supplier<T> work) {
    try {
      return work.get();
    } catch (DeepStack.Needed _) {
      return onDeepStack(work);
    }
  }

  /** The context passes to a thread with a large stack, and this one waits outside it. */
  public <T> T onDeepStack(Supplier<T> work) {
    return env.getContext()
        .leaveAndEnter(
            null,
            TruffleSafepoint.Interrupter.THREAD_INTERRUPT,
            (Supplier<T> moved) -> DeepStack.call(moved),
            () -> inside(work));
  }

  private <T> T inside(Supplier<T> work) {
    TruffleContext truffle = env.getContext();
    Object previous = truffle.enter(null);
    try {
      return holdings.during(work);
    } finally {
      truffle.leave(null, previous);
    }
  }

  /** Must follow any code of the host's, which Truffle lets close the context that called it. */
  public void checkOpen() {
    if (isClosed) {
      throw HeddleError.value("this context has been closed");
    }
  }

  /** Stops the backends, and only then frees the memory that they may have been using. */
  void close() {
    isClosed = true;
    try {
      launcher.backends().close();
    } catch (HeddleError error) {
      // The context can throw no more, and a launch has reported what broke the device.
      env.getLogger("backends").fine(error.sentence());
    } finally {
      holdings.close();
    }
  }

  public Boundary boundary() {
    return boundary;
  }

  public Library library() {
    return library;
  }

  public DebuggerSupport debugging() {
    return debugging;
  }

  /** The work-item that the interpreter is running; null in ordinary code. */
  public @Nullable WorkItem workItem() {
    return workItem;
  }

  public void setWorkItem(@Nullable WorkItem item) {
    workItem = item;
  }

  public void print(String text) {
    write(env.out(), text);
  }

  public void warn(@Nullable Span span, String sentence, @Nullable String hint) {
    write(env.err(), Reports.render("warning", span, sentence, List.of(), hint));
  }

  /** Says that something runs otherwise than the options ask. */
  public void note(String sentence, @Nullable String hint) {
    write(env.err(), Reports.render("note", null, sentence, List.of(), hint));
  }

  /** For a report that is neither an error nor a warning. */
  public void inform(String text) {
    write(env.err(), text);
  }

  /** Nothing may show of what follows a launch that fails. */
  private void write(OutputStream stream, String text) {
    launcher.finish();
    try {
      stream.write(text.getBytes(StandardCharsets.UTF_8));
      stream.flush();
    } catch (IOException e) {
      throw HeddleError.value("cannot write the output: " + e.getMessage());
    }
    checkOpen();
  }
}
