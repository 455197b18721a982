package dev.heddle.nodes;

import com.oracle.truffle.api.CallTarget;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.source.Source;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.boundary.host.HostBoundary;
import dev.heddle.nodes.boundary.host.Imports;
import dev.heddle.nodes.boundary.tools.Inspection;
import dev.heddle.nodes.boundary.tools.LauncherServices;
import dev.heddle.nodes.boundary.tools.Monitoring;
import dev.heddle.nodes.execution.debugger.DebuggerSupport;
import dev.heddle.nodes.execution.launch.LaunchEnvironment;
import dev.heddle.nodes.execution.launch.Launcher;
import dev.heddle.nodes.execution.math.MathCompiler;
import dev.heddle.nodes.execution.placement.BackendChoice;
import dev.heddle.nodes.execution.placement.Backends;
import dev.heddle.nodes.execution.placement.Dumps;
import dev.heddle.nodes.execution.tiering.Explanation;
import dev.heddle.nodes.execution.tiering.Tiering;
import dev.heddle.nodes.interop.Foreign;
import dev.heddle.nodes.library.builtin.Builtins;
import dev.heddle.nodes.library.files.FileLoading;
import dev.heddle.nodes.library.files.FileSaving;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.PreludeKernels;
import dev.heddle.nodes.runtime.Console;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.runtime.Launches;
import dev.heddle.nodes.runtime.Prelude;
import dev.heddle.nodes.runtime.Sources;
import dev.heddle.nodes.specialization.Specializer;
import dev.heddle.nodes.tree.base.HotCode;
import dev.heddle.nodes.tree.base.LoopKernels;
import dev.heddle.nodes.tree.base.NodeContext;
import dev.heddle.nodes.tree.build.TreeFactory;
import dev.heddle.nodes.tree.coverage.Coverage;
import java.util.Map;
import java.util.function.Supplier;

/** Makes the parts of one polyglot context, and wires them together. No part knows this class. */
final class HeddleContext implements NodeContext {
  private final HeddleLanguage language;
  private final TruffleLanguage.Env env;
  private final Sources sources = new Sources();
  private final ContextState state;
  private final Console console;
  private final Globals globals;
  private final Supplier<Globals> newGlobals;
  private final Coverage coverage;
  private final HostBoundary boundary;
  private final Imports imports;
  private final Backends backends;
  private final BackendChoice choice;
  private final Dumps dumps;
  private final Launcher launcher;
  private final Tiering tiering;
  private final Explanation explanation;
  private final Foreign foreign;
  private final Fusion fusion;
  private final Builtins builtins;
  private final Inspection inspection;

  @SuppressWarnings("NullAway") // The parts only keep `this` while they are constructed.
  HeddleContext(HeddleLanguage language, TruffleLanguage.Env env) {
    this.language = language;
    this.env = env;
    state = new ContextState(env, () -> foreign().handOver());
    console = new Console(env, state, () -> launches().finish());

    Map<String, Object> predefined = Builtins.all(env.getApplicationArguments());
    newGlobals =
        () -> new Globals(predefined, name -> fusion().prelude().value(name), state.references());
    globals = newGlobals.get();
    coverage = new Coverage(env);
    TreeFactory trees = new TreeFactory(this, coverage);
    boundary = new HostBoundary(this, trees, globals);
    imports = new Imports(trees, boundary, env, newGlobals);
    Prelude prelude =
        new Prelude(
            state,
            imports::loadPrelude,
            imports::loadGenerated,
            math -> MathCompiler.compile(specializer(), math));

    backends = new Backends(env, state.lock(), console);
    choice = new BackendChoice(env.getOptions(), backends, console);
    dumps = new Dumps(env, backends, choice);
    DebuggerSupport debugger = new DebuggerSupport(env, console, choice);
    LaunchEnvironment environment = new LaunchEnvironment(env, state, console, debugger, backends);
    launcher = new Launcher(environment, choice, dumps, prelude, this::specializer);
    tiering = new Tiering(environment, choice, dumps, this::specializer);
    explanation = new Explanation(environment, tiering, launcher.profile());

    foreign = new Foreign(env, state, launcher);
    fusion = new Fusion(new PreludeKernels(env.getOptions(), state, launcher, prelude), prelude);
    builtins =
        new Builtins(
            state,
            console,
            fusion,
            foreign,
            new FileLoading(env, launcher, console, foreign.memory()),
            new FileSaving(env, launcher, fusion));
    inspection = new Inspection(this, debugger, trees, globals);
  }

  private Specializer specializer() {
    return new Specializer(env.getOptions(), state, fusion, builtins);
  }

  void initialize() {
    Prerequisites.checkTruffle(console);
    backends.openPerfFolder();
    choice.check();
    Monitoring.start(env);
    coverage.open();
    tiering.start();
    if (env.isPolyglotBindingsAccessAllowed()) {
      env.exportSymbol(
          Sources.LANGUAGE_ID,
          new LauncherServices(backends, choice, dumps, explanation, globals, console));
    }
  }

  /** Writes the reports that the options ask for. */
  void report() {
    coverage.close();
    explanation.report();
  }

  void close() {
    try {
      state.close(() -> {
        tiering.close();
        backends.close();
      });
    } catch (HeddleError error) {
      // The context can throw no more, and a launch has reported what broke the device.
      env.getLogger("backends").fine(error.sentence());
    }
  }

  CallTarget parse(Source source) {
    boolean isModule = HeddleLanguage.MODULE_MIME_TYPE.equals(source.getMimeType());
    return boundary.parse(source, isModule ? newGlobals.get() : globals);
  }

  HostBoundary boundary() {
    return boundary;
  }

  Globals globals() {
    return globals;
  }

  @Override
  public HeddleLanguage language() {
    return language;
  }

  @Override
  public Sources sources() {
    return sources;
  }

  @Override
  public ContextState state() {
    return state;
  }

  @Override
  public Launches launches() {
    return launcher;
  }

  @Override
  public Foreign foreign() {
    return foreign;
  }

  @Override
  public Fusion fusion() {
    return fusion;
  }

  @Override
  public Builtins builtins() {
    return builtins;
  }

  @Override
  public Globals importFile(String path, Node site) {
    return imports.load(path, site);
  }

  @Override
  public LoopKernels loopKernels() {
    return launcher.loopKernels();
  }

  @Override
  public HotCode hotCode() {
    return tiering;
  }

  @Override
  public Inspection toolView() {
    return inspection;
  }
}
