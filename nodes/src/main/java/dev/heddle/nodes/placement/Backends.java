package dev.heddle.nodes.placement;

import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Launch;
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
import java.util.Optional;
import java.util.Queue;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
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
  private final Queue<String> warnings = new ConcurrentLinkedQueue<>();
  private final Watchdog watchdog;
  private volatile boolean closed;
  private final Map<Span, Specimen> latest = new HashMap<>();
  private boolean inSession;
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

  /** False if kernels are interpreted. A named backend that cannot run fails when it is used. */
  public boolean compilesKernels() {
    return isAutomatic() ? obstacle(CPU) == null : !choice.equals("interp");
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
    choice = name.equals("auto") && options.get(HeddleOptions.DEBUG) ? CPU : name;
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
    if (choice.equals("auto") && !interpreted) {
      String obstacle = obstacle(CPU);
      choice = obstacle != null ? "interp" : options.get(HeddleOptions.DEBUG) ? CPU : choice;
      if (obstacle != null) {
        context.warn(null, "kernels are interpreted, because " + obstacle, null);
      }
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
      return new Automatic(this, kernel, profile, options.get(HeddleOptions.THREADS));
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

  /** Empty, without a word, on a machine that has no GPU. */
  Optional<Backend.Executable> compileForAnyGpu(
      Kernel kernel, Launch launch, Profile.Entry profile) {
    if (obstacle(GPU) != null) {
      return Optional.empty();
    }
    try {
      return profile.compiling(
          GPU,
          () -> {
            Backend.Executable executable = open(GPU).compile(kernel);
            executable.prepare(launch);
            return Optional.of(executable);
          });
    } catch (HeddleError e) {
      warnings.add("the kernel `" + kernel.name() + "` stays on the CPU, because " + e.sentence());
      return Optional.empty();
    }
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

  private @Nullable String obstacle(String name) {
    if (!context.env().isNativeAccessAllowed()) {
      return "this context does not allow native access";
    }
    Optional<Backend.Provider> provider = provider(name);
    return provider.isEmpty()
        ? "heddle-gpu-backend is on neither the class path nor the module path"
        : provider.get().obstacle();
  }

  private Backend.Provider require(String name) {
    String obstacle = obstacle(name);
    if (obstacle != null) {
      throw HeddleError.rule("the `" + name + "` backend is not available: " + obstacle);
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
      List<String> lines;
      try {
        String obstacle = obstacle(name);
        lines = obstacle == null ? require(name).devices() : List.of("not available: " + obstacle);
      } catch (HeddleError e) {
        lines = List.of("not available: " + e.sentence());
      }
      lines.forEach(
          line -> out.append(name).append(" ".repeat(8 - name.length())).append(line).append('\n'));
    }
    return out.toString();
  }

  /** Waits for the launches that a GPU still has to run, and throws if one failed. */
  public void finish() {
    Backend gpu = open.get(GPU);
    if (gpu != null) {
      gpu.finish();
    }
    for (String warning = warnings.poll(); warning != null; warning = warnings.poll()) {
      context.warn(null, warning, null);
    }
  }

  /** Waits for LLVM, since a JVM that exits under it may crash. */
  public void close() {
    watchdog.close();
    if (background != null) {
      // An interrupt could fail the loading of a native library, and so every later context.
      closed = true;
      background.close();
    }
    open.values().forEach(Backend::close);
  }
}
