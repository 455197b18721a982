package dev.heddle.nodes.execution.placement;

import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Obstacle;
import dev.heddle.language.backend.Supervisor;
import dev.heddle.language.backend.UnitBackend;
import dev.heddle.language.ir.Kernel;
import dev.heddle.nodes.runtime.Console;
import dev.heddle.nodes.runtime.HeddleOptions;
import dev.heddle.nodes.runtime.InterpreterLock;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.graalvm.options.OptionValues;
import org.jspecify.annotations.Nullable;

/** The backends of one context. Each is opened when the first kernel needs it. */
public final class Backends {
  private final TruffleLanguage.Env env;
  private final Console console;
  private final Map<BackendKind, Backend> open = new ConcurrentHashMap<>();
  private final PendingWarnings warnings = new PendingWarnings();
  private final AutoGpu autoGpu = new AutoGpu(this::openGpuForAuto, warnings);
  private final CompileQueue queue = new CompileQueue();
  private final Watchdog watchdog;
  private @Nullable Path perf;
  private Backend.@Nullable Settings settings;
  private volatile @Nullable Backend gpu;

  private static final class Providers {
    static final Map<BackendKind, Backend.Provider> ALL =
        ServiceLoader.load(Backend.Provider.class, Backend.class.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .collect(Collectors.toMap(Backend.Provider::kind, provider -> provider));
  }

  public Backends(TruffleLanguage.Env env, InterpreterLock lock, Console console) {
    this.env = env;
    this.console = console;
    OptionValues options = env.getOptions();

    // Under gdb, a launch takes as long as the user likes.
    boolean showsProgress =
        options.get(HeddleOptions.PROGRESS) && !options.get(HeddleOptions.DEBUG);
    watchdog =
        new Watchdog(
            lock,
            showsProgress ? new ProgressLine(env.err()) : null,
            options.get(HeddleOptions.SAMPLE_KERNELS));
  }

  /** Fails before the program starts if {@code --perf} names a folder that cannot be used. */
  public void openPerfFolder() {
    perf = PerfFolder.open(env);
  }

  Backend.Executable compile(BackendKind kind, Kernel kernel, Profile.Entry profile) {
    return profile.compiling(kind, () -> open(kind).compile(kernel));
  }

  /** Starts to compile a kernel for the CPU, as this launch needs it. */
  CompileQueue.Task<Backend.Executable> compileLater(
      Kernel kernel, Launch launch, Profile.Entry profile) {
    return later(
        () -> profile.prepared(BackendKind.CPU, compile(BackendKind.CPU, kernel, profile), launch));
  }

  public <T> CompileQueue.Task<T> later(Supplier<T> work) {
    // They may warn, which only this thread can.
    settings();
    return queue.submit(work);
  }

  /** Other threads may use the context meanwhile. */
  <T> T await(CompileQueue.Task<T> task) {
    if (!task.isDone()) {
      settings();
      watchdog.withoutContext(task::await);
    }
    return task.await();
  }

  /** Empty if LLVM cannot be loaded. */
  public Optional<UnitBackend> units() {
    return obstacle(BackendKind.CPU) == null ? open(BackendKind.CPU).units() : Optional.empty();
  }

  public boolean hasLoadedLlvm() {
    return open.containsKey(BackendKind.CPU);
  }

  public boolean hasOpenedGpu() {
    return gpu != null;
  }

  AutoGpu autoGpu() {
    return autoGpu;
  }

  Backend open(BackendKind kind) {
    Backend.Settings known = settings();
    Backend backend = open.computeIfAbsent(kind, _ -> require(kind).open(known));
    gpu = open.get(BackendKind.CUDA);
    return backend;
  }

  /** Empty on a machine that has no GPU for {@code auto}. */
  private Optional<Backend> openGpuForAuto() {
    if (obstacle(BackendKind.CUDA) != null) {
      return Optional.empty();
    }
    Backend.Settings known = settings();
    gpu =
        open.computeIfAbsent(
            BackendKind.CUDA, kind -> require(kind).openForAuto(known).orElse(null));
    return Optional.ofNullable(gpu);
  }

  private Backend.Settings settings() {
    if (settings == null) {
      settings =
          new Backend.Settings(
              threads(),
              env.getOptions().get(HeddleOptions.DEVICE),
              CacheFolder.open(env, console),
              watchdog,
              warnings,
              env.getOptions().get(HeddleOptions.DEBUG) || perf != null,
              perf);
    }
    return settings;
  }

  int threads() {
    return env.getOptions().get(HeddleOptions.THREADS);
  }

  /** What shows without loading a native library. */
  @Nullable Obstacle contextObstacle(BackendKind kind) {
    if (!env.isNativeAccessAllowed()) {
      return new Obstacle("this context does not allow native access");
    }
    return provider(kind).isEmpty()
        ? new Obstacle("heddle-gpu-backend is on neither the class path nor the module path")
        : null;
  }

  @Nullable Obstacle obstacle(BackendKind kind) {
    Obstacle obstacle = contextObstacle(kind);
    return obstacle != null ? obstacle : provider(kind).orElseThrow().obstacle();
  }

  Backend.Provider require(BackendKind kind) {
    Obstacle obstacle = obstacle(kind);
    if (obstacle != null) {
      throw obstacle.error("the `" + kind + "` backend is not available");
    }
    return provider(kind).orElseThrow();
  }

  private static Optional<Backend.Provider> provider(BackendKind kind) {
    return Optional.ofNullable(Providers.ALL.get(kind));
  }

  public Supervisor supervisor() {
    return watchdog;
  }

  /** What {@code heddle devices} prints. */
  public String describe() {
    StringBuilder out = new StringBuilder("interp  available\n");
    for (BackendKind kind : List.of(BackendKind.CPU, BackendKind.CUDA)) {
      for (String line : describe(kind)) {
        out.append("%-8s%s\n".formatted(kind, line));
      }
    }
    return out.toString();
  }

  private List<String> describe(BackendKind kind) {
    Obstacle obstacle = obstacle(kind);
    if (obstacle == null && obstacle(BackendKind.CPU) != null) {
      obstacle = new Obstacle("it needs LLVM, as `cpu` does");
    }
    if (obstacle == null) {
      return require(kind).devices();
    }
    String cause = "not available: " + obstacle.cause();
    return obstacle.cure() == null ? List.of(cause) : List.of(cause, "hint: " + obstacle.cure());
  }

  /** Waits for the launches that a GPU still has to run, and throws if one failed. */
  public void finish() {
    Backend opened = gpu;
    if (opened != null) {
      opened.finish();
    }
    warnings.writeTo(console);
  }

  /** Must come before anything else writes to the terminal. */
  public void eraseProgress() {
    watchdog.eraseProgress();
  }

  public void close() {
    queue.close();
    // The GPU comes last, since closing a broken one throws.
    Stream.of(BackendKind.CPU, BackendKind.CUDA)
        .map(open::get)
        .filter(Objects::nonNull)
        .forEach(Backend::close);
  }
}
