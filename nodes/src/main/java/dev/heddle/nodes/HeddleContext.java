package dev.heddle.nodes;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.array.MemoryCap;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Reports;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.coverage.Coverage;
import dev.heddle.nodes.fusion.Library;
import dev.heddle.nodes.interop.Boundary;
import dev.heddle.nodes.launch.Launcher;
import dev.heddle.nodes.launch.WorkItem;
import dev.heddle.nodes.library.Builtins;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.runtime.Imports;
import dev.heddle.nodes.runtime.Prelude;
import dev.heddle.nodes.tools.Debugging;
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
  private final @Nullable MemoryCap cap;
  private final Debugging debugging;
  private final Boundary boundary;
  private @Nullable WorkItem workItem;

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
    long limit = env.getOptions().get(HeddleOptions.MAX_MEMORY);
    cap = limit == Long.MAX_VALUE ? null : new MemoryCap(limit);
    debugging = new Debugging(this);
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

  /** Does work under the context's cap on memory. */
  @TruffleBoundary
  public <T> T capped(Supplier<T> work) {
    return cap == null ? work.get() : cap.during(work);
  }

  public Boundary boundary() {
    return boundary;
  }

  public Library library() {
    return library;
  }

  public Debugging debugging() {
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
  }
}
