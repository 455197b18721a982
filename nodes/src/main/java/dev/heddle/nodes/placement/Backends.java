package dev.heddle.nodes.placement;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Obstacle;
import dev.heddle.language.backend.Supervisor;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.IrPrinter;
import dev.heddle.language.ir.Kernel;
import dev.heddle.nodes.HeddleContext;
import dev.heddle.nodes.HeddleOptions;
import dev.heddle.nodes.runtime.Outputs;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.graalvm.options.OptionValues;
import org.jspecify.annotations.Nullable;

/** The backends of one context. Each is opened when the first kernel needs it. */
public final class Backends {
  static final String CPU = "cpu";
  static final String GPU = "cuda";

  private final HeddleContext context;
  private final OptionValues options;
  private final Map<String, Backend> open = new ConcurrentHashMap<>();
  private final Map<String, Integer> dumped = new HashMap<>();
  private final AutoGpu autoGpu = new AutoGpu(this::openGpuForAuto);
  private final Watchdog watchdog;
  private volatile boolean closed;
  private final Map<Span, Specimen> latest = new HashMap<>();
  private boolean inSession;
  private boolean hasCompiler;
  private String choice;
  private Backend.@Nullable Settings settings;
  private @Nullable ExecutorService background;

  public Backends(HeddleContext context) {
    this.context = context;
    options = context.env().getOptions();
    choice = options.get(HeddleOptions.BACKEND);
    // Under gdb, a launch takes as long as the user likes.
    boolean showsProgress =
        options.get(HeddleOptions.PROGRESS) && !options.get(HeddleOptions.DEBUG);
    watchdog = new Watchdog(showsProgress ? new ProgressLine(context.env().err()) : null);
  }

  public boolean isAutomatic() {
    return choice.equals("auto");
  }

  public boolean isGpu() {
    return choice.equals(GPU);
  }

  /**
   * False if kernels are known to be interpreted. It loads nothing. A named backend that cannot run
   * fails when it is used.
   */
  public boolean compilesKernels() {
    return isAutomatic() ? contextObstacle(CPU) == null : !choice.equals("interp");
  }

  /**
   * Like {@link #compilesKernels}, for work that is about to be compiled: {@code auto} waits for
   * LLVM to load, and comes to mean {@code interp} if it does not.
   */
  public boolean awaitCompiler() {
    if (!hasCompiler && isAutomatic()) {
      Obstacle obstacle = obstacle(CPU);
      hasCompiler = obstacle == null;
      if (obstacle != null) {
        choice = "interp";
        context.warn(null, "kernels are interpreted, because " + obstacle.cause(), obstacle.cure());
      }
    }
    return !choice.equals("interp");
  }

  /** Settles what {@code auto} means where it has no choice to make. */
  private void narrowAuto() {
    boolean hasNoChoice = isAutomatic() && (options.get(HeddleOptions.DEBUG) || !compilesKernels());
    if (hasNoChoice && awaitCompiler()) {
      choice = CPU;
    }
  }

  /** A GPU that was asked for and is missing is an error, even before any launch. */
  public void checkChoice() {
    if (choice.equals(GPU)) {
      require(GPU);
    }
  }

  /** From now on, {@link #use} moves every kernel, and {@link #stage} knows each one's launch. */
  public void beginSession() {
    inSession = true;
  }

  /** The backend that was asked for, or that {@code auto} has come to mean. */
  public String choice() {
    return choice;
  }

  public void use(String name) {
    if (name.equals(CPU) || name.equals(GPU)) {
      require(name);
    } else if (!name.equals("auto") && !name.equals("interp")) {
      throw HeddleError.value("unknown backend `" + name + "`")
          .withHint("choose auto, interp, cpu or cuda");
    }
    if (!name.equals("interp") && options.get(HeddleOptions.CHECK_RACES)) {
      throw HeddleError.rule("races are being checked, which only the interpreter can do");
    }
    choice = name;
    narrowAuto();
  }

  void launched(Specimen specimen) {
    latest.put(specimen.kernel().definition(), specimen);
  }

  /** One of the dump's texts, for the version launched last; null if there has been none. */
  public @Nullable String stage(Span definition, String extension) {
    Specimen specimen = latest.get(definition);
    if (specimen == null) {
      return null;
    }
    if (extension.equals("ir")) {
      return IrPrinter.print(specimen.kernel());
    }
    byte[] text = stages(specimen.kernel(), specimen.launch()).get(extension);
    if (text == null) {
      throw HeddleError.value("no stage is called `" + extension + "`");
    }
    return new String(text, StandardCharsets.UTF_8);
  }

  /** {@code interpreted} overrides the options, for a tool that needs the interpreter. */
  public Placement place(Kernel kernel, Profile.Entry profile, boolean interpreted) {
    if (!interpreted) {
      narrowAuto();
    }
    Placement placement =
        inSession
            ? new Revisable(this, kernel, () -> chosen(kernel, profile, interpreted))
            : chosen(kernel, profile, interpreted);
    if (options.get(HeddleOptions.DUMP).isEmpty()) {
      return placement;
    }
    // PTX is compiled for what a launch's numbers allow, so the dump waits for the first.
    return new Placement() {
      private boolean isDumped;

      @Override
      public Choice choose(Launch launch) {
        if (!isDumped) {
          isDumped = true;
          dump(kernel, launch);
        }
        return placement.choose(launch);
      }

      @Override
      public void ran(Choice choice, long nanos) {
        placement.ran(choice, nanos);
      }
    };
  }

  private Placement chosen(Kernel kernel, Profile.Entry profile, boolean interpreted) {
    if (interpreted || choice.equals("interp")) {
      return _ -> Placement.Choice.INTERPRETER;
    }
    if (choice.equals("auto")) {
      return new Automatic(this, autoGpu, kernel, profile, options.get(HeddleOptions.THREADS));
    }
    Backend.Executable executable = compile(choice, kernel, profile);
    Placement.Choice fixed = new Placement.Choice(choice, executable, false);
    return !options.get(HeddleOptions.PROFILE)
        ? _ -> fixed
        : launch ->
            profile.compiling(
                fixed.backend(),
                () -> {
                  executable.prepare(launch);
                  return fixed;
                });
  }

  Backend.Executable compile(String name, Kernel kernel, Profile.Entry profile) {
    return profile.compiling(name, () -> open(name).compile(kernel));
  }

  /** Empty on a machine that has no GPU for {@code auto}. */
  private Optional<Backend> openGpuForAuto() {
    if (obstacle(GPU) != null) {
      return Optional.empty();
    }
    Backend.Settings known = settings();
    return Optional.ofNullable(
        open.computeIfAbsent(GPU, _ -> require(GPU).openForAuto(known).orElse(null)));
  }

  /** Runs work on the context's second thread, which must not enter the context. */
  <T> CompletableFuture<T> later(Supplier<T> work) {
    settings();
    if (background == null) {
      background =
          Executors.newSingleThreadExecutor(
              Thread.ofPlatform().daemon().name("heddle-compiler").stackSize(64L << 20).factory());
    }
    return CompletableFuture.supplyAsync(
        () -> {
          if (closed) {
            throw new CancellationException();
          }
          return work.get();
        },
        background);
  }

  /** What shows without loading a native library. */
  private @Nullable Obstacle contextObstacle(String name) {
    if (!context.env().isNativeAccessAllowed()) {
      return new Obstacle("this context does not allow native access");
    }
    return provider(name).isEmpty()
        ? new Obstacle("heddle-gpu-backend is on neither the class path nor the module path")
        : null;
  }

  private @Nullable Obstacle obstacle(String name) {
    Obstacle obstacle = contextObstacle(name);
    return obstacle != null ? obstacle : provider(name).orElseThrow().obstacle();
  }

  private Backend.Provider require(String name) {
    Obstacle obstacle = obstacle(name);
    if (obstacle != null) {
      throw obstacle.error("the `" + name + "` backend is not available");
    }
    return provider(name).orElseThrow();
  }

  private static Optional<Backend.Provider> provider(String name) {
    return Providers.ALL.stream().filter(provider -> provider.name().equals(name)).findFirst();
  }

  private static final class Providers {
    static final List<Backend.Provider> ALL =
        ServiceLoader.load(Backend.Provider.class, Backend.class.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .toList();
  }

  private Backend.Settings settings() {
    if (settings == null) {
      settings =
          new Backend.Settings(
              options.get(HeddleOptions.THREADS),
              options.get(HeddleOptions.DEVICE),
              CacheFolder.open(context),
              watchdog);
    }
    return settings;
  }

  private Backend open(String name) {
    Backend.Settings known = settings();
    return open.computeIfAbsent(name, _ -> require(name).open(known));
  }

  private Map<String, byte[]> stages(Kernel kernel, Launch launch) {
    Map<String, byte[]> stages = new TreeMap<>(open(CPU).stages(kernel, launch));
    if (choice.equals(GPU)) {
      stages.putAll(open(GPU).stages(kernel, launch));
    }
    return stages;
  }

  private void dump(Kernel kernel, Launch launch) {
    String folder = options.get(HeddleOptions.DUMP);
    String stem = kernel.name() + "." + dumped.merge(kernel.name(), 1, Integer::sum) + ".";
    stages(kernel, launch)
        .forEach((extension, bytes) ->
            Outputs.write(context.env(), "the dump", folder + "/" + stem + extension, bytes));
  }

  public Supervisor supervisor() {
    return watchdog;
  }

  /** What {@code heddle devices} prints. */
  public String describe() {
    StringBuilder out = new StringBuilder("interp  available\n");
    for (String name : List.of(CPU, GPU)) {
      for (String line : describe(name)) {
        out.append(name).append(" ".repeat(8 - name.length())).append(line).append('\n');
      }
    }
    return out.toString();
  }

  private List<String> describe(String name) {
    Obstacle obstacle = obstacle(name);
    if (obstacle == null && obstacle(CPU) != null) {
      obstacle = new Obstacle("it needs LLVM, as `cpu` does");
    }
    if (obstacle == null) {
      return require(name).devices();
    }
    String cause = "not available: " + obstacle.cause();
    return obstacle.cure() == null ? List.of(cause) : List.of(cause, "hint: " + obstacle.cure());
  }

  /** Waits for the launches that a GPU still has to run, and throws if one failed. */
  public void finish() {
    Backend gpu = open.get(GPU);
    if (gpu != null) {
      gpu.finish();
    }
    autoGpu.warn((sentence, hint) -> context.warn(null, sentence, hint));
  }

  /** Waits for LLVM, since a JVM that exits under it may crash. */
  public void close() {
    watchdog.close();
    if (background != null) {
      // An interrupt could fail the loading of a native library, and so every later context.
      closed = true;
      background.close();
    }
    // The GPU comes last, since closing a broken one throws.
    Stream.of(CPU, GPU).map(open::get).filter(Objects::nonNull).forEach(Backend::close);
  }
}
