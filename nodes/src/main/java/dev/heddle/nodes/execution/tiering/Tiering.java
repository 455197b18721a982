package dev.heddle.nodes.execution.tiering;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.execution.launch.LaunchEnvironment;
import dev.heddle.nodes.execution.placement.BackendChoice;
import dev.heddle.nodes.execution.placement.Backends;
import dev.heddle.nodes.execution.placement.CompileQueue;
import dev.heddle.nodes.execution.placement.Dumps;
import dev.heddle.nodes.runtime.CompileMode;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.runtime.HeddleOptions;
import dev.heddle.nodes.runtime.Phase;
import dev.heddle.nodes.specialization.Refusal;
import dev.heddle.nodes.specialization.Region;
import dev.heddle.nodes.specialization.Specializer;
import dev.heddle.nodes.specialization.UnitResidual;
import dev.heddle.nodes.tree.base.HeatNode;
import dev.heddle.nodes.tree.base.HotCode;
import dev.heddle.nodes.tree.base.NativeFrames;
import dev.heddle.nodes.tree.call.CallNode;
import dev.heddle.nodes.value.CallStack;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.graalvm.options.OptionValues;
import org.jspecify.annotations.Nullable;

/**
 * Decides when ordinary code is compiled, and finds the code that fits. One compilation is under
 * way at a time.
 */
public final class Tiering implements HotCode {
  /** In {@link ContextState#work}: some milliseconds of the interpreter's. */
  private static final long HOT = 300_000;

  /** A short program must not wait for LLVM to load. */
  private static final long HOT_WITHOUT_LLVM = 2 * HOT;

  /** A shorter run is over before native code has been entered. */
  private static final long SHORTEST_RUN = 200;

  /** Copying this many bytes of a Java array takes as long as a node. */
  private static final long BYTES_PER_NODE = 32;

  private static final long BETWEEN_LOOKS = 4000;
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

  private final LaunchEnvironment environment;
  private final ContextState state;
  private final BackendChoice choice;
  private final Dumps dumps;
  private final Supplier<Specializer> specializer;
  private final CompileMode mode;
  private final boolean isOn;
  private final UnitRuntimes runtimes;
  private final Sampler sampler;
  private final NativeFrames frames = new NativeFrames();
  private final Set<HotSite> compiled = Collections.newSetFromMap(new WeakHashMap<>());
  private final AtomicBoolean wasInstrumented = new AtomicBoolean();
  private @Nullable Pending pending;

  /** When the last compilation ended. The heat from before may have gone with it. */
  private long epoch;

  /** {@code since} is when it began, in {@link ContextState#work}. */
  private record Pending(
      HotSite site,
      long since,
      UnitResidual residual,
      CompileQueue.Task<Optional<CompiledUnit.MachineCode>> task) {}

  public Tiering(
      LaunchEnvironment environment,
      BackendChoice choice,
      Dumps dumps,
      Supplier<Specializer> specializer) {
    this.environment = environment;
    this.choice = choice;
    this.dumps = dumps;
    this.specializer = specializer;
    OptionValues options = environment.env().getOptions();
    state = environment.state();
    mode = options.get(HeddleOptions.COMPILE);
    isOn = mode != CompileMode.NEVER && !options.get(HeddleOptions.CHECK_NANS);

    runtimes = new UnitRuntimes(state, options.get(HeddleOptions.MAX_MEMORY));
    sampler = new Sampler(state);
  }

  ContextState state() {
    return state;
  }

  UnitRuntimes runtimes() {
    return runtimes;
  }

  Sampler sampler() {
    return sampler;
  }

  NativeFrames frames() {
    return frames;
  }

  /** Those that have been compiled, or refused. */
  List<HotSite> sites() {
    return List.copyOf(compiled);
  }

  /** Null unless the options rule out native code. */
  @Nullable String offBecause() {
    OptionValues options = environment.env().getOptions();
    if (mode == CompileMode.NEVER) {
      return "`--compile` is `never`";

    } else if (options.get(HeddleOptions.CHECK_NANS)) {
      return "NaNs are being checked";
    }
    return choice.compilesKernels() ? null : "the backend is `interp`";
  }

  public void start() {
    sampler.start();
  }

  @Override
  public boolean isOn() {
    return isOn;
  }

  /** Any thread may call it. */
  @Override
  public void instrumented() {
    wasInstrumented.set(true);
  }

  /** Retires all code if a tool has come since this was last called. */
  void checkTools() {
    if (wasInstrumented.get() && wasInstrumented.getAndSet(false)) {
      compiled.forEach(site ->
          site.allUnits()
              .forEach(
                  unit -> unit.retire("a debugger or another tool began to watch the program")));
      if (pending != null) {
        pending.task.discard(_ -> {});
        pending = null;
      }
    }
  }

  @Override
  public @Nullable Entry find(HeatNode heat, @Nullable Object[] locals, CallStack stack) {
    long now = state.work();
    if (state.workItem() != null
        || !choice.compilesKernels()
        || !runtimes.hasRoom()
        || stack.depth() >= CallNode.MAX_DEPTH - UnitResidual.MOST_INLINED) {
      heat.askAt(0, 0, mode == CompileMode.ALWAYS ? 0 : now + HOT);
      return null;
    }
    HotSite site = (HotSite) heat.attachment();
    if (site == null) {
      site = new HotSite(heat);
      heat.attach(site);
    }
    checkTools();
    Pending before = pending;
    if (before != null
        && before.site.equals(site)
        && (site.isAboutToRepeat(now, HOT / 4) || now - before.since > HOT)) {
      Phase outer = state.enter(Phase.COMPILER);
      try {
        before.task.awaitDone(state.lock(), LONGEST_WAIT);
      } finally {
        state.enter(outer);
      }
    }
    installIfDone();
    // Other threads may have taken the room during that wait.
    Entry entry = runtimes.hasRoom() ? entry(site, locals) : null;
    if (entry == null && site.refusedBecause() == null && isDue(site, now, locals)) {
      compile(site, locals);
      return mode == CompileMode.ALWAYS ? entry(site, locals) : null;
    }
    return entry;
  }

  private boolean isDue(HotSite site, long now, @Nullable Object[] locals) {
    if (mode == CompileMode.ALWAYS) {
      return true;
    }
    if (!site.isHot(
        now, epoch, environment.backends().hasLoadedLlvm() ? HOT : HOT_WITHOUT_LLVM, locals)) {
      return false;
    }
    boolean isShort = site.workPerRun(now) < SHORTEST_RUN;
    site.heat().askAt(0, 0, now + (isShort ? HOT : BETWEEN_LOOKS));
    return pending == null && !isShort;
  }

  private @Nullable Entry entry(HotSite site, @Nullable Object[] locals) {
    for (CompiledUnit unit : site.units()) {
      Predicate<NdArray> reaches = reaches(site, unit.residual());
      if (unit.misfit(locals, reaches) == null
          && !environment.debugger().claims(unit.residual().functions())) {
        site.entered();
        return new UnitRun(this, unit, site.node(), reaches);
      }
    }
    return null;
  }

  /** Which arrays native code may use. Work on whole arrays stays with those that are on a GPU. */
  private Predicate<NdArray> reaches(HotSite site, @Nullable UnitResidual residual) {
    boolean callsOut = residual != null && residual.has(UnitResidual.Trait.CALLS_OUT);
    long mostCopied =
        mode == CompileMode.ALWAYS && !callsOut
            ? Long.MAX_VALUE
            : Region.CHEAP_COPY + (callsOut ? 0 : BYTES_PER_NODE * site.workPerRun(state.work()));
    boolean leavesDevice = residual == null || !suitsGpu(residual);
    return array -> {
      Storage storage = array.storage();
      return storage.isLocal()
          || (Math.min(storage.bytesToCopy(), array.span() * array.type().bytes()) <= mostCopied
              && (leavesDevice || array.bytesOnDevice() == 0)
              && isPlain(array));
    };
  }

  private static boolean isPlain(NdArray array) {
    Storage storage = array.storage();
    try {
      storage.checkUsable();
      if (!storage.isReadOnly()) {
        storage.checkWritable();
      }
      return storage.bytesToCopy() > 0 || storage.address() % array.type().bytes() == 0;
    } catch (HeddleError _) {
      // The interpreter raises it, if the program does touch the array.
      return false;
    }
  }

  private static boolean suitsGpu(UnitResidual residual) {
    return residual.has(UnitResidual.Trait.LAUNCHES)
        || residual.has(UnitResidual.Trait.USES_ARRAYS);
  }

  private void compile(HotSite site, @Nullable Object[] locals) {
    Predicate<NdArray> reaches = reaches(site, null);
    Object misfit = site.units().isEmpty() ? null : site.units().getFirst().misfit(locals, reaches);
    if (misfit != null) {
      site.missed(misfit, locals, reaches);
    }
    compiled.add(site);
    Phase outer = state.enter(Phase.COMPILER);
    try {
      Backends backends = environment.backends();
      if (!backends.hasLoadedLlvm()) {
        // LLVM loads while the partial evaluator works.
        var _ = backends.later(backends::units);
      }
      UnitResidual residual = specializer.get().specialize(site.region(locals, reaches));
      if (environment.debugger().claims(residual.functions())) {
        throw new Refusal(Refusal.WATCHED);
      }
      checkWorth(residual, locals);
      site.startCompilation();
      dumps.dump(residual.unit());
      pending =
          new Pending(
              site,
              state.work(),
              residual,
              backends.later(() ->
                  backends.units().map(backend -> CompiledUnit.MachineCode.of(backend, residual))));
      site.isAboutToRepeat(state.work(), 0);
      if (mode == CompileMode.ALWAYS) {
        pending.task.await();
        installIfDone();
      }
    } catch (Refusal refusal) {
      epoch = state.work();
      if (refusal.reason().equals(Refusal.WATCHED)) {
        site.heat().askAt(0, 0, epoch + 20 * HOT);
      } else {
        site.refuse(refusal.reason());
      }
    } finally {
      state.enter(outer);
    }
  }

  private void checkWorth(UnitResidual residual, @Nullable Object[] locals) {
    if (suitsGpu(residual)
        && (choice.kind() == BackendKind.CUDA
            || (CompiledUnit.misfit(residual, locals, array -> array.bytesOnDevice() == 0)
                != null))) {
      throw new Refusal("its arrays or launches belong to the GPU");
    }
    if (mode == CompileMode.HOT
        && residual.has(UnitResidual.Trait.LAUNCHES)
        && !residual.has(UnitResidual.Trait.USES_ARRAYS)
        && !residual.has(UnitResidual.Trait.NESTS)) {
      throw new Refusal("it does little but launch kernels");
    }
  }

  private void installIfDone() {
    Pending done = pending;
    if (done != null && done.task.isDone()) {
      pending = null;
      epoch = state.work();
      done.task
          .await()
          .ifPresentOrElse(
              code -> done.site.install(done.residual, code),
              () -> {
                choice.awaitCompiler();
                done.site.refuse("LLVM cannot be loaded");
              });
    }
  }

  /** Comes after the compiler thread has finished the context's work. */
  public void close() {
    sampler.close();
    runtimes.close();
  }
}
